"""Measures how many wrong checkers the probes catch. See docs/mutants.md."""

import argparse
import sys
from pathlib import Path

from . import summary, table
from .binary import Roundpen
from .games import Game, all_games
from .measurement import Measurement
from .selection import Selection


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/mutants", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("job", nargs="?", choices=["measure", "select", "export"], default="measure")
    add("--roundpen", type=Path, metavar="PATH", help="by default a release build")
    add("--cache", type=Path, metavar="FILE", help="keeps its results, so that a run can resume")
    add("--baseline", type=Path, metavar="PATH", help="another binary, measured beside it")
    add("--baseline-cache", type=Path, metavar="FILE", help="keeps the baseline's results")
    add("--games", nargs="+", choices=[game.name for game in all_games()], metavar="NAME")
    add("--tuning", action="store_true", help="leave out the held-out games")
    add("--sample", type=count, metavar="N", help="only the first N mutants of each game")
    add("--timed", type=count, default=1, metavar="N", help="time N mutants of each game (1)")
    add("--confirm-by", choices=["synth", "eval", "none"], default="synth")
    add("--no-confirm-right", action="store_true", help="do not confirm the right checkers")
    add("--out", type=Path, default="target/mutants", metavar="DIR", help="where export writes")
    arguments = parser.parse_args()
    if arguments.job != "export" and not arguments.roundpen:
        parser.error(f"{arguments.job} needs --roundpen")
    for binary in filter(None, [arguments.roundpen, arguments.baseline]):
        if not binary.is_file():
            parser.error(f"there is no binary at {binary}")
    return arguments


def measure(games: list[Game], arguments: argparse.Namespace) -> int:
    ours, baselines = Measurement(arguments.roundpen, arguments.confirm_by, arguments.cache), []
    if arguments.baseline:
        baselines = [Measurement(arguments.baseline, "synth", arguments.baseline_cache)]
    measured = []
    for game, drawn in [(game, table.read(game)) for game in games]:
        right = [ours.right(game, confirm=not arguments.no_confirm_right)]
        right += [baseline.right(game, confirm=False) for baseline in baselines]
        this = summary.Measured(game, right, mutants=[], dropped=0)
        for number, kept in enumerate(drawn[: arguments.sample]):
            source = kept.mutant.source
            results = [ours.mutant(game, source, timed=number < arguments.timed)]
            results += [baseline.mutant(game, source, timed=False) for baseline in baselines]
            if all(results):
                this.mutants.append((kept, [result for result in results if result]))
            else:
                this.dropped += 1
        measured.append(this)
        print(summary.row(game.name, [this]), file=sys.stderr)
    print(*summary.lines(measured), sep="\n")
    return int(any(any(game.false_alarms(0)) for game in measured))


def select(games: list[Game], roundpen: Roundpen) -> None:
    for game in games:
        selection = Selection(roundpen, game)
        kept = selection.draw()
        table.write(game, kept)
        counts = ", ".join(f"{count} {what}" for what, count in selection.counts.items())
        print(f"{game.name}: {len(kept)} kept of {counts}", flush=True)


def export(games: list[Game], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for game in games:
        for number, kept in enumerate(table.read(game)):
            file = folder / f"{game.name}-{number}-line{kept.mutant.line}.py"
            file.write_text(kept.mutant.source, encoding="utf-8")
            print(file, game.game, sep="\t")


def main() -> int:
    arguments = parse()
    games = [game for game in all_games() if not arguments.games or game.name in arguments.games]
    games = [game for game in games if not (arguments.tuning and game.held_out)]
    if not games:
        raise SystemExit("--tuning leaves none of these games")
    if arguments.job == "measure":
        return measure(games, arguments)
    if arguments.job == "select":
        select(games, Roundpen(arguments.roundpen))
    else:
        export(games, arguments.out)
    return 0


if __name__ == "__main__":
    sys.exit(main())
