;; A shared library whose constructor runs before CPython starts, since componentize-py takes no
;; settings for that. It fixes the hash seed, and has CPython run roundpen_prelude.py.
;;
;; CPython imports `zipimport` before it opens any file, and goes on if that fails. So a built-in
;; module of that name runs the script, and then fails.
(module
  (@dylink.0 (mem-info (memory 512 2) (table 5 0)) (needed "libc.so" "libpython3.14.so"))
  (import "env" "memory" (memory 0))
  (import "env" "__indirect_function_table" (table 0 funcref))
  (import "env" "__memory_base" (global $data i32))
  (import "env" "__table_base" (global $table i32))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (import "env" "PyImport_AppendInittab" (func $add_module (param i32 i32) (result i32)))
  (import "env" "PyRun_SimpleStringFlags" (func $run (param i32 i32) (result i32)))
  (import "env" "PySys_SetObject" (func $set_in_sys (param i32 i32) (result i32)))
  (import "env" "PyCMethod_New" (func $new_builtin (param i32 i32 i32 i32) (result i32)))
  (import "env" "PyObject_Call" (func $call_object (param i32 i32 i32) (result i32)))
  (import "env" "Py_GetConstant" (func $constant (param i32) (result i32)))
  (import "env" "_Py_SetImmortalUntracked" (func $set_immortal (param i32)))

  (elem (global.get $table) func $start $as_builtin $swap $forward $immortalize)
  ;; The texts begin at 0, 15, 17, 27, 47, 61 and 82. Four `PyMethodDef`s follow from 448.
  (data (global.get $data)
    "PYTHONHASHSEED\00" "0\00" "zipimport\00" "roundpen_as_builtin\00" "roundpen_swap\00"
    "roundpen_immortalize\00"
    "import posix, sys\n"
    "name = 'roundpen_prelude'\n"
    "sys.modules[name] = type(sys)(name)\n"
    "file = posix.open(f'/0/{name}.py', posix.O_RDONLY)\n"
    "exec(posix.pread(file, 1 << 16, 0), vars(sys.modules[name]))\n"
    "posix.close(file)\n"
    "del posix, sys, name, file\00")

  (func $at (param $offset i32) (result i32) (i32.add (global.get $data) (local.get $offset)))

  (func (export "_initialize")
    (drop (call $setenv (call $at (i32.const 0)) (call $at (i32.const 15)) (i32.const 1)))
    (drop (call $add_module (call $at (i32.const 17)) (global.get $table))))

  (func $start (result i32)
    ;; The flags are METH_O and METH_FASTCALL.
    (drop (call $set_in_sys (call $at (i32.const 27)) (call $builtin (i32.const 1) (i32.const 0x08) (i32.const 0))))
    (drop (call $set_in_sys (call $at (i32.const 47)) (call $builtin (i32.const 2) (i32.const 0x80) (i32.const 0))))
    (drop (call $set_in_sys (call $at (i32.const 61)) (call $builtin (i32.const 4) (i32.const 0x08) (i32.const 0))))
    (drop (call $run (call $at (i32.const 82)) (i32.const 0)))
    (i32.const 0))

  ;; A built-in function that runs the function in this slot of the table.
  (func $builtin (param $slot i32) (param $flags i32) (param $self i32) (result i32)
    (local $definition i32)
    (local.set $definition (call $at (i32.add (i32.const 432) (i32.shl (local.get $slot) (i32.const 4)))))
    (i32.store (local.get $definition) (call $at (i32.const 27)))
    (i32.store offset=4 (local.get $definition) (i32.add (global.get $table) (local.get $slot)))
    (i32.store offset=8 (local.get $definition) (local.get $flags))
    (call $new_builtin (local.get $definition) (local.get $self) (i32.const 0) (i32.const 0)))

  (func $as_builtin (param $self i32) (param $callable i32) (result i32)
    ;; METH_VARARGS | METH_KEYWORDS
    (call $builtin (i32.const 3) (i32.const 0x03) (local.get $callable)))

  (func $forward (param $callable i32) (param $positional i32) (param $keywords i32) (result i32)
    (call $call_object (local.get $callable) (local.get $positional) (local.get $keywords)))

  (func $immortalize (param $self i32) (param $object i32) (result i32)
    (call $set_immortal (local.get $object))
    (call $constant (i32.const 0)))

  ;; A built-in function has its definition at 8, its `self` at 12 and its `vectorcall` at 24.
  (func $swap (param $self i32) (param $arguments i32) (param $count i32) (result i32)
    (call $swap_field (local.get $arguments) (i32.const 8))
    (call $swap_field (local.get $arguments) (i32.const 12))
    (call $swap_field (local.get $arguments) (i32.const 24))
    (call $constant (i32.const 0)))

  (func $swap_field (param $arguments i32) (param $offset i32)
    (local $one i32) (local $other i32) (local $kept i32)
    (local.set $one (i32.add (i32.load (local.get $arguments)) (local.get $offset)))
    (local.set $other (i32.add (i32.load offset=4 (local.get $arguments)) (local.get $offset)))
    (local.set $kept (i32.load (local.get $one)))
    (i32.store (local.get $one) (i32.load (local.get $other)))
    (i32.store (local.get $other) (local.get $kept))))
