"""Candidate actions, from the templates of games.toml. Nothing here comes from the probes."""

import itertools
import math
import random
import re

SLOT = re.compile(r"<([^>]*)>")
JUNK = ["I pass", "[]", "[xyzzy]"]


def _values(slot: str) -> list[str]:
    first, dash, last = slot.partition("-")
    if not dash:
        return slot.split("|")
    if first.isdigit():
        return [str(number) for number in range(int(first), int(last) + 1)]
    return [chr(letter) for letter in range(ord(first), ord(last) + 1)]


class Template:
    def __init__(self, text: str) -> None:
        parts = SLOT.split(text)
        self.form = "{}".join(parts[::2])
        self.slots = [_values(slot) for slot in parts[1::2]]
        self.size = math.prod(map(len, self.slots))
        groups = [f"({'|'.join(values)})" for values in self.slots]
        self._pattern = re.compile("{}".join(map(re.escape, parts[::2])).format(*groups))

    def every(self) -> list[str]:
        return [self.form.format(*values) for values in itertools.product(*self.slots)]

    def any(self, rng: random.Random) -> str:
        return self.form.format(*map(rng.choice, self.slots))

    def near(self, action: str, changes: int, rng: random.Random) -> str | None:
        """`action` with some slots drawn again, if it has this form."""
        match = self._pattern.fullmatch(action)
        if match is None or changes > len(self.slots):
            return None
        values = list(match.groups())
        for at in rng.sample(range(len(values)), changes):
            values[at] = rng.choice(self.slots[at])
        return self.form.format(*values)


def candidates(
    templates: list[Template], legal: list[str], earlier: list[str], rng: random.Random
) -> list[str]:
    """About sixty, for a state in which `legal` are legal and before which `earlier` were."""
    found = [rng.choice(JUNK), *legal, *rng.sample(earlier, min(len(earlier), 8))]
    for template in templates:
        if template.size <= 40:
            found += template.every()
            continue
        found += [template.any(rng) for _ in range(10)]
        for changes in [1] * 16 + [2] * 12:
            if near := template.near(rng.choice(legal), changes, rng):
                found.append(near)
    return list(dict.fromkeys(found))
