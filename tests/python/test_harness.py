import math
import pickle
from http import HTTPStatus
from pathlib import Path

import gymnasium
import numpy
import pytest
from samples import BOARD, GOOD, HARNESSES, MISBEHAVING

import roundpen

COUNTER = """
import random
calls = 0

def count():
    global calls
    calls += 1
    return calls

def echo(*args, **kwargs):
    return [args, kwargs]

def run(expression):
    return eval(expression)
"""


@pytest.mark.parametrize("file", [GOOD, HARNESSES / "tic_tac_toe.rs"])
def test_the_contracts_functions_can_be_called(file: Path) -> None:
    harness = roundpen.load(file)
    assert harness.legal_actions(BOARD) == ["[4]", "[5]"]
    assert {harness.propose_action(BOARD), harness.policy(BOARD)} <= {"[4]", "[5]"}
    assert harness.is_legal_action(BOARD, "[4]") and not harness.is_legal_action(BOARD, "[0]")


def test_numpys_results_come_back_as_plain_values() -> None:
    source = "import numpy as np\ndef sums(rows): return np.sum(rows, 0), np.sum(rows) > 0"
    assert roundpen.load(source).call("sums", numpy.full((2, 1), 2**40)) == [[2**41], True]


def test_any_function_takes_and_returns_json_like_values() -> None:
    values = [None, True, 10**30, -0.1, math.inf, "é\0\ud800😀", [1, [2]], {"a": {}}]
    assert roundpen.load(COUNTER).call("echo", *values, function=1) == [values, {"function": 1}]
    richer = [(1, numpy.float32(2)), {"a": numpy.eye(1)}, HTTPStatus.OK]
    assert roundpen.load(COUNTER).call("echo", *richer) == [[[1, 2], {"a": [[1]]}, 200], {}]
    with pytest.raises(TypeError, match="no set"):
        roundpen.load(COUNTER).call("echo", {1})
    with pytest.raises(roundpen.CompileError, match="only Python source"):
        roundpen.load(HARNESSES / "tic_tac_toe.rs").call("echo")


def test_globals_last_until_a_reset_or_a_fault() -> None:
    harness = roundpen.load(COUNTER)
    assert [harness.call("count"), harness.call("count")] == [1, 2]
    harness.reset()
    assert harness.call("count") == 1
    with pytest.raises(roundpen.HarnessException, match="ZeroDivisionError"):
        harness.call("run", "1 / 0")
    assert harness.call("count") == 1
    harness.close()
    with pytest.raises(roundpen.HostError, match="closed"):
        harness.call("count")


def test_randomness_follows_the_seed() -> None:
    draws = [roundpen.load(COUNTER, seed=s).call("run", "random.random()") for s in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ("all(iter(lambda: 1, 0))", roundpen.OutOfFuel),
        ("bytearray(10**9)", roundpen.OutOfMemory),
        ("(lambda f: f(f))(lambda f: f(f))", roundpen.StackOverflow),
        ("open('/etc/passwd').read()", roundpen.HarnessException),
        ("{1, 2}", roundpen.BadReturn),
        ("(x := [], x.append(x))", roundpen.BadReturn),
        ("'x' * 2_000_000", roundpen.BadReturn),
        ("__import__('sys').set_int_max_str_digits(0) or 10**5000", roundpen.BadReturn),
    ],
)
def test_faults_are_typed_exceptions_that_pickle(expression: str, fault: type) -> None:
    with pytest.raises(roundpen.Fault) as raised:
        roundpen.load(COUNTER, fuel="200ms").call("run", expression)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.message) == (fault, raised.value.message)


def test_real_time_is_a_backstop() -> None:
    with pytest.raises(roundpen.Timeout):
        roundpen.load(MISBEHAVING / "spin.py", timeout=0.05).propose_action(BOARD)


def test_a_guest_that_recurses_in_native_frames_leaves_python_standing() -> None:
    with pytest.raises(roundpen.StackOverflow):
        roundpen.load(MISBEHAVING / "recurse.rs").propose_action(BOARD)


def test_source_that_does_not_load_is_a_fault() -> None:
    for source in ("def f(:", "'\ud800'", roundpen.Source("fn (", "h.rs")):
        with pytest.raises(roundpen.CompileError):
            roundpen.load(source)
    with pytest.raises(roundpen.CompileError, match="no function absent"):
        roundpen.load("\ufeffx = 1\r\n").call("absent")


def test_a_faults_text_is_safe_to_print() -> None:
    with pytest.raises(roundpen.HarnessException) as raised:
        roundpen.load("raise ValueError(chr(27) + '[2J')")
    assert "\x1b" in raised.value.message and "\x1b" not in str(raised.value)


def test_a_string_is_never_read_as_a_file() -> None:
    with pytest.warns(UserWarning, match="Path"), pytest.raises(roundpen.CompileError):
        roundpen.load(str(GOOD))


def test_bad_options_name_their_cause() -> None:
    with pytest.raises(ValueError, match=r"--memory.*512MiB"):
        roundpen.load("", memory="lots")
    with pytest.raises(TypeError, match="fule"):
        roundpen.load("", fule=1)
    with pytest.raises(roundpen.HostError, match="cannot read"):
        roundpen.load(Path("absent.py"))


def test_a_policy_fits_a_gymnasium_loop() -> None:
    source = "def act(state):\n    return int(state[2] + 0.5 * state[3] > 0)"
    env, harness = gymnasium.make("CartPole-v1"), roundpen.load(source)
    observation, _ = env.reset(seed=0)
    total, over = 0.0, False
    while not over:
        observation, reward, fell, timed_out, _ = env.step(harness.call("act", observation))
        total, over = total + reward, fell or timed_out
    assert total == 500
