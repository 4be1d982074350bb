"""The author's source: compiled, and run as a module."""

import marshal
import sys
from types import CodeType, ModuleType
from typing import Any

from roundpen_runtime import faults, patterns

_UNFIT = (SyntaxError, ValueError, RecursionError, MemoryError)
# How far host/compile's relink/stack.wat may extend the stack, in bytes.
vars(sys)["roundpen_stack_size"] = 0


def _compile(name: str, text: str) -> CodeType:
    return compile(text, name, "exec", dont_inherit=True)


def _has_set(code: CodeType) -> bool:
    return any(
        isinstance(it, frozenset) or (isinstance(it, CodeType) and _has_set(it))
        for it in code.co_consts
    )


def bytecode_of(name: str, text: str) -> bytes:
    try:
        code = _compile(name, text)
        # marshal sorts a constant set, which would change the order that it is walked in.
        return b"" if _has_set(code) else marshal.dumps(code)
    except _UNFIT:
        return b""


class Script:
    def __init__(self, name: str, text: str, bytecode: bytes, stack: int) -> None:
        # Recursion takes up to 3.5 times as much of the machine's stack, which is ten times
        # `stack`. So with this share it ends in a RecursionError, and not in a trap.
        vars(sys)["roundpen_stack_size"] = min(stack * 5 // 2, 256 << 20)
        faults.remember_source(name, text)
        self._file = name
        try:
            self._code = marshal.loads(bytecode) if bytecode else _compile(name, text)
        except _UNFIT as error:
            raise faults.from_compiling(error) from None
        self._module: ModuleType | None = None
        patterns.compile_ahead(text)

    def find(self, name: str) -> object:
        """One of its globals, or None."""
        return vars(self._module).get(name)

    def run(self, module_name: str) -> dict[str, Any]:
        """Run the top level, and return its globals."""
        # dataclasses and pickle look a class's module up by name.
        self._module = sys.modules[module_name] = ModuleType(module_name)
        self._module.__file__ = self._file
        exec(self._code, vars(self._module))
        return vars(self._module)
