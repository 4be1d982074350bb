;; This build of CPython has no pymalloc: every object goes through dlmalloc. These functions
;; keep freed small chunks in one list for each size, and hand them out again.
;;
;; A dlmalloc chunk's size is a multiple of 16, four bytes of which are its header. The header
;; lies just before the address that malloc returns, and holds the size and three flag bits.
(module
  (import "image" "memory" (memory 0))
  (import "image" "dlmalloc" (func $dlmalloc (param i32) (result i32)))
  (import "image" "dlfree" (func $dlfree (param i32)))
  ;; At `lists + size`: a list's first chunk. A chunk in a list holds the next one's address, and
  ;; how many follow it. Lists are short, so that little memory is kept from other sizes.
  ;; Other patches use the page from 1024 on.
  (import "image" "page" (global $lists i32))

  (func $allocate (export "PyObject_Malloc") (export "PyMem_Malloc")
    (param $bytes i32) (result i32) (local $list i32) (local $chunk i32)
    (if (i32.le_u (local.get $bytes) (i32.const 508)) (then
      (local.set $list (i32.add (global.get $lists)
        (i32.and (i32.add (local.get $bytes) (i32.const 19)) (i32.const -16))))
      (if (local.tee $chunk (i32.load (local.get $list))) (then
        (i32.store (local.get $list) (i32.load (local.get $chunk)))
        (return (local.get $chunk))))))
    (call $dlmalloc (local.get $bytes)))

  (func $release (export "PyObject_Free") (export "PyMem_Free")
    (param $chunk i32) (local $size i32) (local $list i32) (local $next i32) (local $length i32)
    (br_if 0 (i32.eqz (local.get $chunk)))
    (local.set $size (i32.and (i32.load (i32.sub (local.get $chunk) (i32.const 4))) (i32.const -16)))
    (if (i32.le_u (local.get $size) (i32.const 512)) (then
      (local.set $list (i32.add (global.get $lists) (local.get $size)))
      (if (local.tee $next (i32.load (local.get $list))) (then
        (local.set $length (i32.add (i32.load offset=4 (local.get $next)) (i32.const 1)))))
      (if (i32.lt_u (local.get $length) (i32.const 256)) (then
        (i32.store (local.get $chunk) (local.get $next))
        (i32.store offset=4 (local.get $chunk) (local.get $length))
        (i32.store (local.get $list) (local.get $chunk))
        (return)))))
    (call $dlfree (local.get $chunk))))
