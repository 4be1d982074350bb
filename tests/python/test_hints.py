import random

from textarena import GAME_ID, ObservationType

from roundpen_textarena import hints

LABELS = list(hints._LABELS)
PIECES = [*LABELS, *(label[:-1] for label in LABELS), "\n", "\n", " ", "[e2e4]", "é", "\r", "\0"]


def words_before_hints(text):
    """The rule again, a line at a time and with no pattern."""
    kept = []
    for line in text.split("\n"):
        starts = [line.index(label) for label in LABELS if label in line]
        kept += line[: min(starts, default=None)].split()
    return kept


def test_any_message_loses_its_hints_and_no_other_word():
    dice = random.Random(0)
    for _ in range(5000):
        text = "".join(dice.choices(PIECES, k=dice.randrange(8)))
        message = (GAME_ID, text, ObservationType.GAME_BOARD)
        [(_, shown, _)] = hints.without_hints([message], "Chess")
        assert shown.split() == words_before_hints(text), text
        if not any(label in text for label in LABELS):
            assert shown == text
            assert not hints.latest([message], "Chess")


def test_a_message_of_countless_hints_is_stripped_in_one_pass():
    assert hints.strip("go\nValid moves: [1]\n" * 200_000) == "go\n" * 200_000
