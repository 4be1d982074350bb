;; An observation can be a game's whole history, and is encoded and decoded at every step.
;; CPython takes text that is not pure ASCII a character at a time. These take its ASCII runs
;; a vector at a time, and leave short, invalid and astral text to the original functions.
;;
;; A string has its length at 8 and its flags at 16. ASCII characters follow at 20. Any other
;; string has the length and address of its UTF-8 at 20 and 24, and its characters at 28.
(module
  (import "image" "memory" (memory 0))
  (import "image" "PyUnicode_New" (func $new_string (param i32 i32) (result i32)))
  (import "image" "Py_DecRef" (func $discard (param i32)))
  (import "image" "PyMem_Malloc" (func $allocate (param i32) (result i32)))
  (import "image" "PyMem_Realloc" (func $resize (param i32 i32) (result i32)))
  (import "image" "PyMem_Free" (func $release (param i32)))
  (import "original" "PyUnicode_FromStringAndSize" (func $from_utf8 (param i32 i32) (result i32)))
  (import "original" "PyUnicode_AsUTF8AndSize" (func $as_utf8 (param i32 i32) (result i32)))

  (func $quick_from_utf8 (export "PyUnicode_FromStringAndSize")
    (param $start i32) (param $bytes i32) (result i32)
    (local $at i32) (local $end i32) (local $vector v128) (local $highest v128)
    (local $characters i32) (local $string i32)
    (block $unfit
      (br_if $unfit (i32.or (i32.lt_s (local.get $bytes) (i32.const 64)) (i32.eqz (local.get $start))))
      (local.set $end (i32.add (local.tee $at (local.get $start)) (local.get $bytes)))
      (local.set $characters (local.get $bytes))
      ;; The last vector overlaps the one before, and the overlap is not counted again.
      (local.set $highest (v128.load (i32.sub (local.get $end) (i32.const 16))))
      (local.set $characters (i32.sub (local.get $characters) (i32.popcnt (i32.shr_u
        (call $continuations (local.get $highest))
        (i32.sub (i32.const 16) (i32.and (local.get $bytes) (i32.const 15)))))))
      (loop $survey
        (local.set $highest (i8x16.max_u (local.get $highest)
          (local.tee $vector (v128.load (local.get $at)))))
        (local.set $characters (i32.sub (local.get $characters)
          (i32.popcnt (call $continuations (local.get $vector)))))
        (br_if $survey (i32.ge_u
          (i32.sub (local.get $end) (local.tee $at (i32.add (local.get $at) (i32.const 16))))
          (i32.const 16))))

      (if (i32.eqz (i8x16.bitmask (local.get $highest))) (then
        (if (local.tee $string (call $new_string (local.get $bytes) (i32.const 0x7f))) (then
          (memory.copy (i32.add (local.get $string) (i32.const 20)) (local.get $start) (local.get $bytes))))
        (return (local.get $string))))
      ;; Two bytes a character are right only if some character needs them, and none needs more.
      (br_if $unfit (i32.eqz (call $any_from (local.get $highest) (i32.const 0xc4))))
      (br_if $unfit (call $any_from (local.get $highest) (i32.const 0xf0)))
      (if (i32.eqz (local.tee $string (call $new_string (local.get $characters) (i32.const 0xffff))))
        (then (return (i32.const 0))))
      (if (call $decode (local.get $start) (local.get $end) (i32.add (local.get $string) (i32.const 28)))
        (then (return (local.get $string))))
      (call $discard (local.get $string)))
    (call $from_utf8 (local.get $start) (local.get $bytes)))

  (func $continuations (param $bytes v128) (result i32)
    (i8x16.bitmask (i8x16.lt_s (local.get $bytes) (i8x16.splat (i32.const -64)))))

  (func $any_from (param $bytes v128) (param $least i32) (result i32)
    (v128.any_true (i8x16.ge_u (local.get $bytes) (i8x16.splat (local.get $least)))))

  ;; Whether it was valid. It writes a character only for a byte that is no continuation.
  (func $decode (param $at i32) (param $end i32) (param $to i32) (result i32)
    (local $vector v128) (local $code i32) (local $more i32) (local $least i32) (local $byte i32)
    (loop $next
      (local.set $code (i32.load8_u (local.get $at)))
      (block $written
        (if (i32.lt_u (local.get $code) (i32.const 0x80))
          (then (if (i32.ge_u (i32.sub (local.get $end) (local.get $at)) (i32.const 16)) (then
            (if (i32.eqz (i8x16.bitmask (local.tee $vector (v128.load (local.get $at))))) (then
              (v128.store (local.get $to) (i16x8.extend_low_i8x16_u (local.get $vector)))
              (v128.store offset=16 (local.get $to) (i16x8.extend_high_i8x16_u (local.get $vector)))
              (local.set $at (i32.add (local.get $at) (i32.const 15)))
              (local.set $to (i32.add (local.get $to) (i32.const 30)))
              (br $written))))))
          (else
            (if (i32.lt_u (local.get $code) (i32.const 0xc0)) (then (return (i32.const 0))))
            (local.set $more (i32.ge_u (local.get $code) (i32.const 0xe0)))
            (local.set $least (select (i32.const 0x800) (i32.const 0x80) (local.get $more)))
            (local.set $code (i32.and (local.get $code) (i32.const 0x1f)))
            (loop $continuation
              (if (i32.eq (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $end))
                (then (return (i32.const 0))))
              (local.set $byte (i32.xor (i32.load8_u (local.get $at)) (i32.const 0x80)))
              (if (i32.gt_u (local.get $byte) (i32.const 0x3f)) (then (return (i32.const 0))))
              (local.set $code (i32.or (i32.shl (local.get $code) (i32.const 6)) (local.get $byte)))
              (br_if $continuation
                (i32.eqz (local.tee $more (i32.sub (local.get $more) (i32.const 1))))))
            (if (i32.or (i32.lt_u (local.get $code) (local.get $least)) (call $is_surrogate (local.get $code)))
              (then (return (i32.const 0))))))
        (i32.store16 (local.get $to) (local.get $code)))
      (local.set $to (i32.add (local.get $to) (i32.const 2)))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $end))))
    (i32.const 1))

  (func $is_surrogate (param $code i32) (result i32)
    (i32.eq (i32.and (local.get $code) (i32.const 0xf800)) (i32.const 0xd800)))

  ;; Leaves the UTF-8 in the string, where the original finds it.
  (func $quick_as_utf8 (export "PyUnicode_AsUTF8AndSize")
    (param $string i32) (param $size i32) (result i32)
    (local $length i32) (local $utf8 i32) (local $bytes i32) (local $fitted i32)
    (block $unfit
      ;; A `str`, compact, of two bytes a character, and not yet encoded.
      (br_if $unfit (i32.eqz (i32.and
        (i32.load offset=84 (i32.load offset=4 (local.get $string))) (i32.const 0x10000000))))
      (br_if $unfit (i32.ne (i32.and (i32.load offset=16 (local.get $string)) (i32.const 0x7c)) (i32.const 0x28)))
      (br_if $unfit (i32.load offset=24 (local.get $string)))
      (local.set $length (i32.load offset=8 (local.get $string)))
      (br_if $unfit (i32.eqz (local.tee $utf8
        (call $allocate (i32.add (i32.mul (local.get $length) (i32.const 3)) (i32.const 1))))))
      (local.set $bytes
        (call $encode (i32.add (local.get $string) (i32.const 28)) (local.get $length) (local.get $utf8)))
      (if (local.get $bytes) (then
        (local.set $fitted (call $resize (local.get $utf8) (i32.add (local.get $bytes) (i32.const 1))))))
      (if (i32.eqz (local.get $fitted)) (then (call $release (local.get $utf8)) (br $unfit)))
      (i32.store8 (i32.add (local.get $fitted) (local.get $bytes)) (i32.const 0))
      (i32.store offset=20 (local.get $string) (local.get $bytes))
      (i32.store offset=24 (local.get $string) (local.get $fitted)))
    (call $as_utf8 (local.get $string) (local.get $size)))

  ;; The bytes written, or 0 for a surrogate.
  (func $encode (param $at i32) (param $left i32) (param $start i32) (result i32)
    (local $to i32) (local $vector v128) (local $code i32)
    (local.set $to (local.get $start))
    (block $done (loop $next
      (br_if $done (i32.eqz (local.get $left)))
      (if (i32.ge_u (local.get $left) (i32.const 8)) (then
        (if (i32.eqz (v128.any_true
          (i16x8.shr_u (local.tee $vector (v128.load (local.get $at))) (i32.const 7)))) (then
          (v128.store64_lane 0 (local.get $to) (i8x16.narrow_i16x8_u (local.get $vector) (local.get $vector)))
          (local.set $at (i32.add (local.get $at) (i32.const 16)))
          (local.set $left (i32.sub (local.get $left) (i32.const 8)))
          (local.set $to (i32.add (local.get $to) (i32.const 8)))
          (br $next)))))
      (local.set $code (i32.load16_u (local.get $at)))
      (if (i32.ge_u (local.get $code) (i32.const 0x80)) (then
        (if (call $is_surrogate (local.get $code)) (then (return (i32.const 0))))
        (if (i32.lt_u (local.get $code) (i32.const 0x800))
          (then (i32.store8 (local.get $to)
            (i32.or (i32.shr_u (local.get $code) (i32.const 6)) (i32.const 0xc0))))
          (else
            (i32.store8 (local.get $to) (i32.or (i32.shr_u (local.get $code) (i32.const 12)) (i32.const 0xe0)))
            (i32.store8 (local.tee $to (i32.add (local.get $to) (i32.const 1)))
              (call $continuation (i32.shr_u (local.get $code) (i32.const 6))))))
        (local.set $to (i32.add (local.get $to) (i32.const 1)))
        (local.set $code (call $continuation (local.get $code)))))
      (i32.store8 (local.get $to) (local.get $code))
      (local.set $at (i32.add (local.get $at) (i32.const 2)))
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
      (local.set $to (i32.add (local.get $to) (i32.const 1)))
      (br $next)))
    (i32.sub (local.get $to) (local.get $start)))

  (func $continuation (param $bits i32) (result i32)
    (i32.or (i32.and (local.get $bits) (i32.const 0x3f)) (i32.const 0x80))))
