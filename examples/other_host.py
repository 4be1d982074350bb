"""Play a built policy on a built game, with the `wasmtime` package and nothing of Roundpen's.

Usage: other_host.py GAME.wasm POLICY.wasm [SEED]
"""

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import Component, Linker, Variant

FUEL_PER_CALL = 30_000_000_000
MEMORY = 512 << 20
MAX_STEPS = 1000

config = Config()
config.consume_fuel = True
engine = Engine(config)
linker = Linker(engine)
linker.add_wasip2()


def instantiate(component: Component) -> Callable[..., Any]:
    """A new instance, as a function `call(interface, function, *arguments)`."""
    store = Store(engine)
    store.set_wasi(WasiConfig())  # No files and no environment.
    store.set_limits(memory_size=MEMORY)
    store.set_fuel(FUEL_PER_CALL)  # A Python component compiles its source as it is instantiated.
    instance = linker.instantiate(store, component)

    def call(interface: str, function: str, *arguments: object) -> Any:
        exports = instance.get_export_index(store, f"roundpen:guest/{interface}@0.1.0")
        export = instance.get_func(store, instance.get_export_index(store, function, exports))
        store.set_fuel(FUEL_PER_CALL)
        value = export(store, *arguments)
        # A result or a variant is tagged only where its cases look alike in Python.
        while isinstance(value, Variant):
            value = value.payload
        if hasattr(value, "kind"):
            raise RuntimeError(f"{function}: {value.kind}: {value.message}")
        return value

    return call


def play(game_file: str, policy_file: str, seed: int) -> None:
    game = instantiate(Component.from_file(engine, game_file))
    settings = SimpleNamespace(**{"id": "", "options": [], "keep-hints": False})
    description = game("environment", "configure", settings)
    policy = Component.from_file(engine, policy_file)
    seats = [instantiate(policy) for _ in range(description.players)]
    functions = [call("lifecycle", "start", seed + seat) for seat, call in enumerate(seats)]

    turn = game("environment", "reset", seed)
    for _ in range(MAX_STEPS):
        has_policy = "policy" in functions[turn.player]
        choose = ("strategy", "policy") if has_policy else ("rules", "propose-action")
        action = seats[turn.player](*choose, turn.observation)
        print(f"player {turn.player}: {action!r}")
        outcome = game("environment", "step", action)
        if hasattr(outcome, "hidden"):
            sys.exit(f"illegal: {outcome.reason!r}")
        if hasattr(outcome, "rewards"):
            print(f"over: {outcome.reason!r}, with the rewards {outcome.rewards}")
            return
        turn = outcome
    sys.exit(f"not over after {MAX_STEPS} steps")


if __name__ == "__main__":
    play(sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 0)
