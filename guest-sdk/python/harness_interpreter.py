"""The `harness-interpreter` world. componentize-py finds each interface by its class's name."""

import marshal
from collections.abc import Callable
from typing import Any

from wit_world.exports import commands, hooks
from wit_world.exports.lifecycle import Functions

from roundpen_runtime import agent, faults, generator, snapshot, values
from roundpen_runtime.script import Script, bytecode_of

_NAMES = ("propose_action", "is_legal_action", "legal_actions", "policy")
# Made ahead of time: combining flags is slow.
_FUNCTIONS = [Functions(bits) for bits in range(1 << len(_NAMES))]

_script: Script
_functions: dict[str, Callable[..., object]] = {}
# The latest board, and the action that was proposed for it.
_proposal = ("", "")
# The functions of a script that `preload` has run.
_preloaded: Any = None


def _call(name: str, *arguments: object) -> object:
    if name not in _functions:
        raise faults.absent(f"the harness has no function {name}")
    try:
        return _functions[name](*arguments)
    except BaseException as error:
        raise faults.from_exception(error) from None


def _propose(name: str, board: str) -> str:
    global _proposal
    action = faults.text(name, _call(name, board))
    _proposal = board, action
    return action


def _check(board: str, action: str) -> bool:
    verdict = _call("is_legal_action", board, action)
    if verdict is True or verdict is False:
        return verdict
    if isinstance(plain := faults.plain(verdict), bool):
        return plain
    raise faults.bad_return("is_legal_action", verdict, "True or False")


def _run(names: tuple[str, ...]) -> int:
    """Run the script, and return a bit for each of the functions that it has."""
    try:
        namespace = _script.run("harness")
    except BaseException as error:
        raise faults.from_exception(error) from None
    for name in names:
        if callable(function := namespace.get(name)):
            _functions[name] = function
    return _bits(names)


def _bits(names: tuple[str, ...]) -> int:
    bits = 0
    for bit, name in enumerate(names):
        if name in _functions:
            bits |= 1 << bit
    return bits


def _hook[T](name: str, read: Callable[[str, object], T], *arguments: object) -> T:
    value = _call(name, *arguments)
    try:
        return read(name, value)
    except BaseException as error:  # Reading an object's attributes can run the author's code.
        raise faults.from_exception(error) from None


class Source:
    compile = staticmethod(bytecode_of)

    def load(self, name: str, text: str, bytecode: bytes, stack: int) -> None:
        global _script
        _script = Script(name, text, bytecode, stack)


class Preloading:
    def preload(self) -> bool:
        global _preloaded
        was_used = generator.watch()
        _preloaded = _FUNCTIONS[_run(_NAMES)]
        snapshot.leave_room(1 << 20)
        return not was_used()


class Lifecycle:
    def start(self, seed: int) -> Any:
        generator.seed(seed)
        return _FUNCTIONS[_run(_NAMES)] if _preloaded is None else _preloaded


class Rules:
    def propose_action(self, board: str) -> str:
        return _propose("propose_action", board)

    is_legal_action = staticmethod(_check)

    def legal_actions(self, board: str) -> list[str]:
        return faults.texts("legal_actions", _call("legal_actions", board))


class Strategy:
    def policy(self, board: str) -> str:
        return _propose("policy", board)


class Shortcuts:
    def is_proposal_legal(self) -> bool:
        board, action = _proposal
        # New, plain strings, as the checker would get from the host.
        return _check("".join((board, "")), "".join((action, "")))


class Calls:
    def call(self, name: str, arguments: bytes) -> str:
        try:
            if not callable(function := _script.find(name)):
                raise faults.absent(f"the harness has no function {name}")
            positional, keywords = marshal.loads(arguments)
            return values.write(name, function(*positional, **keywords))
        except BaseException as error:
            raise faults.from_exception(error) from None


class Hooks:
    def begin(self, seed: int) -> Any:
        generator.seed(seed)
        _run(agent.NAMES + agent.COMMAND_NAMES)
        return hooks.Defined(_bits(agent.NAMES))

    def build_system_prompt(self) -> str:
        return _hook("build_system_prompt", faults.text)

    def build_bootstrap_instruction(self) -> str:
        return _hook("build_bootstrap_instruction", faults.text)

    def build_execution_instruction(self) -> str:
        return _hook("build_execution_instruction", faults.text)

    def build_verification_instruction(self) -> str:
        return _hook("build_verification_instruction", faults.text)

    def build_failure_recovery_instruction(self) -> str:
        return _hook("build_failure_recovery_instruction", faults.text)

    def build_memory_sources(self) -> list[str]:
        return _hook("build_memory_sources", faults.texts)

    def build_skills(self) -> list[Any]:
        return _hook("build_skills", agent.skills)

    def build_subagents(self) -> list[Any]:
        return _hook("build_subagents", agent.subagents)

    def build_runtime_control_policy(self) -> Any:
        return _hook("build_runtime_control_policy", agent.policy)

    def before_model_call(self, state: Any) -> Any:
        return _hook("before_model_call", agent.directive, agent.state(state))

    def after_tool_result(self, state: Any, latest: Any) -> Any:
        return _hook("after_tool_result", agent.directive, agent.state(state), agent.call(latest))


class Commands:
    def defined_hooks(self) -> Any:
        return commands.Defined(_bits(agent.COMMAND_NAMES))

    def build_startup_commands(self) -> list[str]:
        return _hook("build_startup_commands", faults.texts)

    def build_tools(self) -> list[Any]:
        return _hook("build_tools", agent.tools)

    def build_tool_command(self, call: Any) -> Any:
        return _hook("build_tool_command", agent.invocation, agent.call(call))

    def build_tool_output(self, call: Any, output: Any) -> str:
        return _hook("build_tool_output", faults.text, agent.call(call), agent.View(vars(output)))


def _warm_up() -> None:
    """Have CPython specialize the way to a harness's functions now, and not in each episode."""
    global _preloaded
    _preloaded = _FUNCTIONS[0]
    _functions.update(propose_action=lambda board: board, is_legal_action=lambda *_: True)
    for seed in range(50):
        Lifecycle().start(seed << 56)
        Rules().propose_action("board")
        Shortcuts().is_proposal_legal()
    _functions.clear()
    _preloaded = None


snapshot.import_standard_library()
snapshot.import_numpy()
snapshot.warm_up()
_warm_up()
snapshot.seal()
