"""What TextArena's registry does not say about its games, and trying them would not show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Refusal:
    """Why a game cannot be played, and how many it is meant for."""

    reason: str
    players: int
    runs_natively: bool = True


_CORPUS = "needs NLTK's word corpus"
_MODEL = "needs a language model as its judge"
_NO_DATA = "needs data files that TextArena's package leaves out"

REFUSALS = {
    "BabyAiText": Refusal("needs the gym and babyai packages", 1),
    "Codenames": Refusal(_CORPUS, 4),
    "Debate": Refusal(_MODEL, 2),
    "DontSayIt": Refusal(_CORPUS, 2),
    "GuessWho": Refusal(_MODEL, 1),
    "Hangman": Refusal(_CORPUS, 1),
    "Klondike": Refusal("has a syntax error in TextArena's source", 1, runs_natively=False),
    "LetterAuction": Refusal(_CORPUS, 2),
    "ScenarioPlanning": Refusal(_MODEL, 2),
    "ScorableGames": Refusal(_NO_DATA, 6, runs_natively=False),
    "SpellingBee": Refusal(_CORPUS, 2),
    "TwentyQuestions": Refusal(_MODEL, 1),
    "UsedCar": Refusal(
        "is registered under a module that TextArena does not have", 2, runs_natively=False
    ),
    "UsedCarNegotiation": Refusal(_NO_DATA, 2, runs_natively=False),
    "WordChains": Refusal(_CORPUS, 2),
    "WordLadder": Refusal(_CORPUS, 1),
    "WordSearch": Refusal(_CORPUS, 1),
    "Wordle": Refusal(_CORPUS, 1),
}

# Games that two can start, but whose settings are tuned for more.
USUAL_PLAYERS = {"MarketEntryGame": 4, "PublicGoodsGame": 3}

# Otherwise a lone player gets 0 to 1, and rivals get -1 to 1.
REWARD_RANGES = {"Set": (0.0, 20.0), "UltimateTexasHoldem": (-1.0, 1.0)}

# Large attributes that no step changes, which copies of a game therefore share.
CONSTANT_ATTRIBUTES: dict[str, tuple[str, ...]] = {
    "Codenames": ("word_list",),
    "Crosswords": ("word_data",),
    "DontSayIt": ("word_list",),
    "Hangman": ("word_list",),
    "Set": ("all_sets", "deck"),
    "Taboo": ("data",),
    "TruthAndDeception": ("facts_data",),
    "WordChains": ("word_list",),
    "WordLadder": ("universal_word_list", "word_list"),
    "WordSearch": ("word_list",),
    "Wordle": ("word_list",),
}
