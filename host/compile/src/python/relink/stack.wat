;; Further segments of stack, taken from the heap when recursion gets deep, so that other code pays
;; nothing for them. They are kept until the episode ends.
;;
;; A segment has 1 MiB. Python's own calls leave its lowest 128 KiB to C code, which cannot change
;; segments. At 4096 it holds the next segment's address, and at 4100 how many come before it.
;; The first segment is the stack that starts at address 0.
(module
  (import "image" "memory" (memory 0))
  (import "image" "stack pointer" (global $stack (mut i32)))
  (import "image" "page" (global $page i32))
  (import "image" "dlmalloc" (func $allocate (param i32) (result i32)))
  (import "image" "PyLong_AsLong" (func $as_number (param i32) (result i32)))
  (import "image" "PySys_GetObject" (func $from_sys (param i32) (result i32)))
  (import "image" "_PyEval_EvalFrameDefault" (func $eval (param i32 i32 i32) (result i32)))

  (data (offset (i32.add (global.get $page) (i32.const 1088))) "roundpen_stack_size\00")
  ;; Where the current segment's lowest 128 KiB end.
  (global $limit (mut i32) (i32.const 0x20000))

  (func $has_next_segment (result i32)
    (local $segment i32) (local $next i32) (local $before i32) (local $allowed i32)
    (local.set $segment (i32.sub (global.get $limit) (i32.const 0x20000)))
    (if (i32.load offset=4096 (local.get $segment)) (then (return (i32.const 1))))
    (block $none
      (br_if $none (i32.eqz (local.tee $allowed (call $from_sys (i32.add (global.get $page) (i32.const 1088))))))
      (local.set $before (i32.add (i32.load offset=4100 (local.get $segment)) (i32.const 1)))
      (br_if $none (i32.ge_s (i32.mul (local.get $before) (i32.const 0xe0000)) (call $as_number (local.get $allowed))))
      (br_if $none (i32.eqz (local.tee $next (call $allocate (i32.const 0x100000)))))
      (i32.store offset=4096 (local.get $next) (i32.const 0))
      (i32.store offset=4100 (local.get $next) (local.get $before))
      (i32.store offset=4096 (local.get $segment) (local.get $next))
      (return (i32.const 1)))
    (i32.const 0))

  (func $eval_in_next_segment (param $thread i32) (param $frame i32) (param $throws i32) (result i32)
    (local $pointer i32) (local $segment i32) (local $next i32)
    (local.set $pointer (global.get $stack))
    (local.set $segment (i32.sub (global.get $limit) (i32.const 0x20000)))
    (local.set $next (i32.load offset=4096 (local.get $segment)))
    (global.set $stack (i32.add (local.get $next) (i32.const 0x100000)))
    (call $set_limits (local.get $thread) (local.get $next))
    (call $eval (local.get $thread) (local.get $frame) (local.get $throws))
    (call $set_limits (local.get $thread) (local.get $segment))
    (global.set $stack (local.get $pointer)))

  ;; A thread's state has the stack's top at 708, and CPython's soft and hard limits at 712 and 716.
  ;; The top serves only to say how much was used, so it counts the earlier segments too.
  (func $set_limits (param $thread i32) (param $segment i32)
    (global.set $limit (i32.add (local.get $segment) (i32.const 0x20000)))
    (i32.store offset=708 (local.get $thread) (i32.add (i32.add (local.get $segment) (i32.const 0x100000))
      (i32.mul (i32.load offset=4100 (local.get $segment)) (i32.const 0xe0000))))
    (i32.store offset=712 (local.get $thread) (i32.add (local.get $segment) (i32.const 0x4000)))
    (i32.store offset=716 (local.get $thread) (i32.add (local.get $segment) (i32.const 0x2000)))))
