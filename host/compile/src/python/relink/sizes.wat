;; A size has 32 bits here, and `sys.maxsize` has 64. These functions take the place of CPython's in
;; the callers that sizes.rs lists.
;;
;; An object has its type at 4. A type has its flags at 84, and bit 24 of them marks an `int`.
;; An `int` has its number of digits and its sign at 8, and its digits from 12.
(module
  (import "image" "memory" (memory 0))
  (import "image" "page" (global $page i32))
  (import "image" "PyErr_Clear" (func $clear_error))
  (import "image" "PyErr_ExceptionMatches" (func $error_is (param i32) (result i32)))
  (import "image" "PyErr_Occurred" (func $error (result i32)))
  (import "image" "PyLong_AsLongLong" (func $as_64_bits (param i32) (result i64)))
  (import "image" "PyLong_FromLongLong" (func $from_64_bits (param i64) (result i32)))
  (import "image" "PyLong_FromSsize_t" (func $from_size (param i32) (result i32)))
  (import "image" "PyObject_CallOneArg" (func $call_with (param i32 i32) (result i32)))
  (import "image" "PyObject_Size" (func $size (param i32) (result i32)))
  (import "image" "PyObject_Vectorcall" (func $call (param i32 i32 i32 i32) (result i32)))
  (import "image" "PySys_GetObject" (func $from_sys (param i32) (result i32)))
  (import "image" "PyTuple_GetItem" (func $item (param i32 i32) (result i32)))
  (import "image" "_Py_convert_optional_to_ssize_t" (func $optional_size (param i32 i32) (result i32)))
  (import "original" "_bisect_bisect_left" (func $bisect_left (param i32 i32 i32 i32) (result i32)))
  (import "original" "_bisect_bisect_right" (func $bisect_right (param i32 i32 i32 i32) (result i32)))

  (data (offset (i32.add (global.get $page) (i32.const 1024))) "roundpen_sizes\00")

  ;; A limit or a position. No sequence is long enough to tell a cut one from the real one.
  (func $as_limit (param $number i32) (result i32)
    (if (i32.and (i32.load8_u offset=87 (i32.load offset=4 (local.get $number))) (i32.const 1)) (then
      (if (i32.lt_u (i32.load offset=8 (local.get $number)) (i32.const 16)) (then
        (return (i32.mul (i32.load offset=12 (local.get $number))
          (i32.sub (i32.const 1) (i32.and (i32.load offset=8 (local.get $number)) (i32.const 3)))))))))
    (call $cut (local.get $number)))

  (func $index_as_limit (param $number i32) (param $error_type i32) (result i32)
    (call $as_limit (local.get $number)))

  (func $optional_limit (param $number i32) (param $to i32) (result i32) (local $limit i32)
    (if (i32.eqz (i32.and (i32.load8_u offset=87 (i32.load offset=4 (local.get $number))) (i32.const 1)))
      (then (return (call $optional_size (local.get $number) (local.get $to)))))
    (i32.store (local.get $to) (local.tee $limit (call $as_limit (local.get $number))))
    (if (i32.ne (local.get $limit) (i32.const -1)) (then (return (i32.const 1))))
    (i32.eqz (call $error)))

  ;; To one less than the largest size, so that `$from_limit` can tell the two apart.
  (func $cut (param $number i32) (result i32) (local $wide i64)
    (local.set $wide (call $as_64_bits (local.get $number)))
    (if (i64.gt_s (local.get $wide) (i64.const 0x7fffffff)) (then (return (i32.const 0x7ffffffe))))
    (if (i64.lt_s (local.get $wide) (i64.const -0x7fffffff)) (then (return (i32.const -0x7fffffff))))
    (i32.wrap_i64 (local.get $wide)))

  (func $from_limit (param $limit i32) (result i32)
    (if (i32.eq (local.get $limit) (i32.const 0x7ffffffe))
      (then (return (call $from_64_bits (i64.const 0x7fffffffffffffff)))))
    (call $from_size (local.get $limit)))

  ;; `len` takes a size, checks that it is not negative, and makes it an `int`. With this pair, what
  ;; passes between the two calls is half the address of the `int`, which may then be of any size.
  (func $half_address_of_length (param $object i32) (result i32) (local $it i32)
    (block $known
      ;; A list, tuple, bytes, str or dict has its length at 8. The flag of a heap type, which could
      ;; override that, is rotated into the sign.
      (if (i32.gt_s
        (i32.rotr (i32.and (i32.load offset=84 (i32.load offset=4 (local.get $object))) (i32.const 0x3e000200)) (i32.const 10))
        (i32.const 0)) (then
        (local.set $it (i32.load offset=8 (local.get $object)))
        (br $known)))
      (br_if $known (i32.ge_s (local.tee $it (call $size (local.get $object))) (i32.const 0)))
      (return (call $half_address_of_wide_length (local.get $object))))
    (i32.shr_u (call $from_size (local.get $it)) (i32.const 1)))

  (func $whole_address (param $half i32) (result i32) (i32.shl (local.get $half) (i32.const 1)))

  (func $half_address_of_wide_length (param $object i32) (result i32) (local $it i32)
    (if (local.tee $it (call $fallback (i32.const 1))) (then
      (if (local.tee $it (call $call_with (local.get $it) (local.get $object))) (then
        (return (i32.shr_u (local.get $it) (i32.const 1)))))))
    (i32.const -1))

  (func $wide_bisect_left (export "_bisect_bisect_left")
    (param $module i32) (param $arguments i32) (param $count i32) (param $names i32) (result i32)
    (if (local.tee $module (call $bisect_left (local.get $module) (local.get $arguments) (local.get $count) (local.get $names)))
      (then (return (local.get $module))))
    (call $retry (i32.const 2) (local.get $arguments) (local.get $count) (local.get $names)))

  (func $wide_bisect_right (export "_bisect_bisect_right")
    (param $module i32) (param $arguments i32) (param $count i32) (param $names i32) (result i32)
    (if (local.tee $module (call $bisect_right (local.get $module) (local.get $arguments) (local.get $count) (local.get $names)))
      (then (return (local.get $module))))
    (call $retry (i32.const 3) (local.get $arguments) (local.get $count) (local.get $names)))

  (func $retry (param $it i32) (param $arguments i32) (param $count i32) (param $names i32) (result i32)
    (if (i32.eqz (local.tee $it (call $fallback (local.get $it)))) (then (return (i32.const 0))))
    (call $call (local.get $it) (local.get $arguments) (local.get $count) (local.get $names)))

  ;; After an OverflowError, which it clears: the function at this place in roundpen_runtime.sizes's
  ;; tuple. After any other error it returns 0.
  (func $fallback (param $place i32) (result i32) (local $tuple i32)
    (block $none
      (br_if $none (i32.eqz (local.tee $tuple (call $from_sys (i32.add (global.get $page) (i32.const 1024))))))
      (br_if $none (i32.eqz (call $error_is (call $item (local.get $tuple) (i32.const 0)))))
      (call $clear_error)
      (return (call $item (local.get $tuple) (local.get $place))))
    (i32.const 0)))
