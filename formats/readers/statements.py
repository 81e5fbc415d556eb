"""Cut a GAP or Sage script into statements, and a list into its items."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plywave.formats.entries import Line, SourceText
from plywave.puzzles.errors import Place

NAMED = re.compile(r"""\s*["']?([^\W\d][\w']{0,50}?)["']?\s*(?::=|=|:)(.*)""", re.DOTALL)
PROMPT = re.compile(r"^\s*((gap)?>+|sage:|\.{3,4}:?)")
A_GROUP = re.compile(
    r"(Group\w{,20}|Subgroup|PermList|Permutation)(\(\w| ?\( ?[\[(])|generators \[\("
)
# A group as a textbook writes it, and as Sage prints it.
_OTHER_GROUPS = re.compile(r"<(\s*\(.*)>|Permutation Group with generators (.*)", re.DOTALL)


class Statement(NamedTuple):
    text: str
    name: str  # what it assigns to, if anything
    body: str
    lines: list[Line]

    @property
    def line(self) -> int:
        return self.lines[0][0]

    def place(self, text: SourceText, item: str = "") -> str:
        """Where an item of the statement begins, or else the statement."""
        for number, line in self.lines if item else ():
            if (at := line.find(item.split("\n")[0], line.find("=") + 1)) >= 0:
                return Place.of(text.origin, number, at + 1)
        return text.place(self.line)


def statements(lines: list[Line]) -> Iterator[Statement]:
    """What a session printed in answer to a prompt is left out."""
    awaits_answer = False
    for some in _joined(lines):
        whole = "\n".join(PROMPT.sub("", line) for _, line in some)
        has_prompt = re.match(r"\s*(gap>|sage:)", some[0][1])
        if has_prompt or not awaits_answer or "=" in whole:
            for text in filter(str.strip, re.split(r";(?=\s*[^\W\d])", whole)):
                match = NAMED.fullmatch(text)
                name, body = match.groups() if match else ("", text)
                if group := _OTHER_GROUPS.fullmatch(body := body.strip(" \t\n;,")):
                    body = f"Group({group[1] or group[2]})"
                yield Statement(text, name, body, some)
        if has_prompt:
            awaits_answer = not whole.rstrip().endswith(";;")


def items_in(text: str) -> list[str]:
    """The parts of a text between its outermost commas."""
    items, start, depth = [], 0, 0
    for mark in re.finditer(r"[][(),]", text):
        depth += (mark[0] in "[(") - (mark[0] in "])")
        if mark[0] == "," and not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item.strip() for item in [*items, text[start:]] if item.strip()]


def _joined(lines: list[Line]) -> Iterator[list[Line]]:
    """A statement goes on while a bracket is open, or while cycles follow a name."""
    some, depth, may_go_on = list[Line](), 0, False
    for number, typed in lines:
        line = PROMPT.sub("", typed)
        goes_on = may_go_on and (line.lstrip()[:1] == "(" or some[-1][1].rstrip()[-1] == "=")
        if some and depth <= 0 and not goes_on:
            yield some
            some, depth = [], 0
        may_go_on = (may_go_on if some else bool(NAMED.match(line))) and ";" not in line
        some.append((number, typed))
        depth += sum(map(line.count, "([")) - sum(map(line.count, ")]"))
    if some:
        yield some
