;; The module that instrument.rs adds to a component. It fills in the names in braces.
(module
  {imports}
  {copies}
  (global $overwritten (mut i64) (i64.const 0))
  (export "memory" (memory 0))

  ;; A list of the memory's first byte, whose address the host can take. The list's start and
  ;; length must lie in that memory too, until the host has read them.
  (func (export "first-byte") (result i32)
    (global.set $overwritten (i64.load (i32.const 0)))
    (i64.store (i32.const 0) (i64.const 0x1_0000_0000))
    (i32.const 0))
  (func (export "after-first-byte") (param i32)
    (i64.store (i32.const 0) (global.get $overwritten)))

  (func (export "grow") (param $pages i32) (result i32)
    (memory.grow (local.get $pages)))

  (func (export "count-globals") (result i32)
    (i32.const {count}))
  (func (export "get-global") (param $index i32) (result i64)
    {get}
    unreachable)
  ;; Says what `restore-globals` is to set a global to.
  (func (export "keep-global") (param $index i32) (param $value i64)
    {keep})
  (func (export "restore-globals")
    {restore}))
