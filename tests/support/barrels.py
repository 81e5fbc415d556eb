"""A rules file with some levels, and a plain model of the same game that shares no code with it."""

from dataclasses import dataclass
from pathlib import Path

from support import reference

RULES = Path(__file__).resolve().parents[2] / "benchmarks" / "puzzles" / "barrels.py"
YARD = "@.o..\n.o#o.\n..o.X\n"
MUDDY = "@~o.\n.o~.\n~..X\n"
SHUT = "@o.#X\n...##\n"
SPLIT = '\n\ndef split(text):\n    return text.split("\\n\\n")\n'


@dataclass
class Barrels(reference.Model):
    """A position is the board's text, with only the porter and the barrels on it."""

    text: str

    def __post_init__(self):
        self.width = self.text.index("\n") + 1
        self.start = "".join(mark if mark in "@o" else "." for mark in self.text)

    def is_goal(self, position):
        return self.text[position.index("@")] == "X"

    def is_floor(self, at):
        return 0 <= at < len(self.text) and self.text[at] not in "#\n"

    def moves(self, position):
        at = position.index("@")
        for name, step in {"u": -self.width, "d": self.width, "l": -1, "r": 1}.items():
            to, beyond, after = at + step, at + 2 * step, list(position)
            if not self.is_floor(to):
                continue
            if position[to] == "o":
                if not self.is_floor(beyond) or position[beyond] == "o":
                    continue
                after[beyond] = "o"
            after[at], after[to] = ".", "@"
            yield name, 3 if self.text[to] == "~" else 1, "".join(after)
