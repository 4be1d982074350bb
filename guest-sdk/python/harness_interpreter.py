"""The `harness-interpreter` world. componentize-py finds each interface by its class's name."""

import random
from collections.abc import Callable
from typing import Any

from wit_world.exports.lifecycle import Functions

from roundpen_runtime import faults, snapshot
from roundpen_runtime.script import Script

_NAMES = ("propose_action", "is_legal_action", "legal_actions", "policy")
# Made ahead of time: combining flags is slow.
_FUNCTIONS = [Functions(bits) for bits in range(1 << len(_NAMES))]

_script: Script
_functions: dict[str, Callable[..., object]] = {}


def _call(name: str, *arguments: str) -> object:
    if name not in _functions:
        raise faults.absent(f"the harness has no function {name}")
    try:
        return _functions[name](*arguments)
    except BaseException as error:
        raise faults.from_exception(error) from None


class Source:
    def load(self, name: str, text: str) -> None:
        global _script
        _script = Script(name, text)


class Lifecycle:
    def start(self, seed: int) -> Any:
        _functions.clear()
        try:
            _script.forget()
            random.seed(seed)
            namespace = _script.run("harness")
        except BaseException as error:
            raise faults.from_exception(error) from None
        bits = 0
        for bit, name in enumerate(_NAMES):
            if callable(function := namespace.get(name)):
                _functions[name] = function
                bits |= 1 << bit
        return _FUNCTIONS[bits]


class Rules:
    def propose_action(self, board: str) -> str:
        return faults.text("propose_action", _call("propose_action", board))

    def is_legal_action(self, board: str, action: str) -> bool:
        verdict = _call("is_legal_action", board, action)
        if verdict is True or verdict is False:
            return verdict
        raise faults.bad_return("is_legal_action", verdict, "True or False")

    def legal_actions(self, board: str) -> list[str]:
        return faults.texts("legal_actions", _call("legal_actions", board))


class Strategy:
    def policy(self, board: str) -> str:
        return faults.text("policy", _call("policy", board))


snapshot.import_standard_library()
snapshot.seal()
