"""Times the Python package beside its peers, and prints the ratios. Started by bench/package."""

import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import eryx
import gymnasium
import pydantic_monty

import heavy_work
import roundpen
from compare import EMPTY_BOARD, EXAMPLES, Bench, Row, native, rate, size
from native import textarena

# Small, so that it is the call that is timed.
SOURCE = """
def is_legal_action(board, action):
    return action[1:-1] in board
"""
CALLS = 2000
EPISODES = 200
CART_POLE = Path("examples/policies/cart_pole.rs")
BENCH = Bench(Path(), repeats=5)


def seconds_a_call(call: Callable[[], object]) -> float:
    if call() is not True:
        raise SystemExit(f"{call} gave the wrong answer")
    return timeit.timeit(call, number=CALLS) / CALLS


def calls() -> Iterator[Row]:
    """Each sandbox has the source loaded already. The peers take each call as a line of code."""
    harness, session = roundpen.load(SOURCE), eryx.Session()
    session.execute(SOURCE)
    ours = {
        "A function of the contract": lambda: harness.is_legal_action(EMPTY_BOARD, "[4]"),
        "Any function, by `call`": lambda: harness.call("is_legal_action", EMPTY_BOARD, "[4]"),
    }
    code = f"is_legal_action({EMPTY_BOARD!r}, '[4]')"
    with pydantic_monty.Monty() as pool, pool.checkout() as monty:
        monty.feed_run(SOURCE)
        peers: dict[str, Callable[[], object]] = {
            "eryx": lambda: session.execute(f"print({code})").stdout_text.strip() == "True",
            "Monty": lambda: monty.feed_run(code),
        }
        for work, our_call in ours.items():
            for peer, their_call in peers.items():
                measures = (partial(seconds_a_call, call) for call in (our_call, their_call))
                us, them = BENCH.side_by_side(*measures)
                figures = (f"{seconds * 1e6:.1f} µs" for seconds in (us, them))
                yield Row(f"{work}, against {peer}", next(figures), next(figures), them / us)


def native_rate(harness: Path, game: str) -> float:
    report = roundpen.evaluate(harness, partial(textarena.make, game), steps=500, probes=0)
    if report.failures:
        raise SystemExit(f"{harness} failed: {report.failures[0].message}")
    return report.steps / report.seconds


def native_games() -> Iterator[Row]:
    """One core each, since one process has one GIL."""
    for name in ("Chess", "Othello"):
        harness, game = EXAMPLES / name.lower(), f"{name}-v0-train"
        ours, theirs = BENCH.side_by_side(
            partial(native_rate, harness.with_suffix(".rs"), game),
            partial(rate, native(harness.with_suffix(".py"), game, 2) + size(500, threads=1)),
        )
        yield Row(f"Rust on native {name}", f"{ours:,.0f}/s", f"{theirs:,.0f}/s", ours / theirs)


def sandboxed_cart_pole() -> float:
    report = roundpen.evaluate(CART_POLE, "gymnasium:CartPole-v1", mode="policy", episodes=EPISODES)
    if report.mean_reward != 500:
        raise SystemExit(f"{CART_POLE} dropped the pole")
    return report.steps / report.seconds


def own_loop_cart_pole() -> float:
    """The same policy in Python, on the observation itself, with no text and no sandbox."""
    env, steps, started = gymnasium.make("CartPole-v1"), 0, time.perf_counter()
    for seed in range(EPISODES):
        observation, _ = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            position, speed, angle, spin = observation.tolist()
            action = int(0.1 * position + 0.5 * speed + 10 * angle + 2 * spin > 0)
            observation, _, terminated, truncated, _ = env.step(action)
            steps += 1
    return steps / (time.perf_counter() - started)


def cart_pole() -> Row:
    ours, theirs = BENCH.side_by_side(sandboxed_cart_pole, own_loop_cart_pole)
    return Row("Rust on Gymnasium's CartPole", f"{ours:,.0f}/s", f"{theirs:,.0f}/s", ours / theirs)


def main() -> None:
    print("| Work | Roundpen | Peer | Ratio |\n|---|--:|--:|--:|")
    for row in (*calls(), *native_games(), cart_pole(), *heavy_work.rows(BENCH)):
        print(f"| {row.work} | {row.ours} | {row.theirs} | {row.ratio:.2f} |")


if __name__ == "__main__":
    main()
