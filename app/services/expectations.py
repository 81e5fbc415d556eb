"""Hold a batch's results against a file of expected ones, or bring that file up to date."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from plywave.common.costs import Cost, as_number
from plywave.common.errors import InputError
from plywave.common.files import atomic_write
from plywave.common.job_spec import Reading
from plywave.common.options import check_options
from plywave.common.units import to_digits
from plywave.common.wording import counted, printable, quote
from plywave.formats import expected_results
from plywave.formats.entries import Entry
from plywave.formats.expected_results import ExpectedResults, ExpectedRow
from plywave.home.files import FileName
from plywave.jobs.batch_entries import Result
from plywave.jobs.submission import Source
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.text import read_text
from plywave.services.batch import gather, solve_many

Figures = dict[str, Cost | None]  # by the titles of their columns

_SOLVED, _EXPLORED = ("cost", "solutions"), ("farthest", "states")
_NAMELESS = ("the puzzle", "the level")
_LINE = re.compile(r", line [0-9]+")


@dataclass(frozen=True)
class Difference:
    """A source whose result is not as the file has it."""

    source: str
    change: Literal["changed", "new", "gone", "bad input", "unfinished"]
    expected: Figures | None = None  # None if the file lacks the source
    found: Figures | None = None  # None if the batch lacks it, or has no answer for it
    problem: str | None = None  # why there is no answer

    def __str__(self) -> str:
        if self.change == "bad input":
            return printable(self.problem or "")  # it begins with its place
        what = {
            "changed": f"expected {_in_words(self.expected)}; found {_in_words(self.found)}",
            "new": f"new, with {_in_words(self.found)}",
            "gone": "expected, but not among the puzzles",
            "unfinished": f"did not finish: {self.problem}",
        }[self.change]
        return printable(f"{self.source}: {what}")

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"expected": _as_json(self.expected), "found": _as_json(self.found)}


def expect(
    puzzles: Source | Iterable[Source],
    file: FileName,
    *,
    update: bool = False,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> list[Difference]:
    """Solve a batch, and return what differs from a CSV file of costs and counts of solutions.

    With `update`, also write the results to the file, unless any puzzle is left with no answer.
    The options are those of `solve_many`.
    """
    expectation = _Expectation(file, update, explores=bool(options.get("explore")))
    entries = without_file(gather(puzzles, Reading(**check_options(Reading, options))), file)
    return expectation.compare(solve_many(entries, progress=progress, **options))


def without_file(entries: Iterable[Entry], file: FileName) -> list[Entry]:
    """The file may lie in the folder of its levels, and is none of them."""
    own = os.path.realpath(file)
    return [one for one in entries if os.path.realpath(_file_and_rest(one.place)[0]) != own]


class _Subject(NamedTuple):
    """One puzzle of a batch, with the names by which a file may know it."""

    source: str  # the one that is written
    aliases: list[str]
    result: Result


class _Expectation:
    """Reads the file at once, so that a fault in it is known before any search."""

    def __init__(self, file: FileName, update: bool, explores: bool) -> None:
        self._file, self._update = Path(file), update
        self._titles = _EXPLORED if explores else _SOLVED
        self._table = self._read()
        self._expected = {row.source: self._figures_in(row) for row in self._table.rows}
        first_rows: dict[str, ExpectedRow] = {}
        for row in self._table.rows:
            first = first_rows.setdefault(row.source, row)
            if first.cells != row.cells and not update:
                problem = f"{quote(row.source)} has other figures at {first.place}"
                raise PuzzleError.at(row.place, problem)
        self._rows = first_rows

    def compare(self, results: Sequence[Result]) -> list[Difference]:
        subjects = _subjects_of(results)
        listed = _match(subjects, self._rows)
        found = (self._difference(one, listed.get(one.source)) for one in subjects)
        differences = [one for one in found if one]
        if any(one.problem for one in differences):
            return differences  # the rows that seem gone may be those of a file that is unreadable
        kept = set(listed.values())
        gone = (source for source in self._rows if source not in kept)
        differences += (Difference(source, "gone", self._expected[source]) for source in gone)
        if self._update and differences:
            self._write(subjects, listed)
        return differences

    def _read(self) -> ExpectedResults:
        origin = printable(str(self._file))
        try:
            with self._file.open("rb") as file:
                return expected_results.read(read_text(file, origin), origin, self._titles)
        except FileNotFoundError:
            if not self._update:
                raise InputError(f"{origin}: no such file; --update writes it") from None
            if not self._file.parent.is_dir():
                raise InputError(f"{origin}: cannot be written: no such folder") from None
            return ExpectedResults([], [])
        except OSError as error:
            reason = (error.strerror or "").lower()
            raise InputError(f"{origin}: cannot be read: {reason}") from None

    def _figures_in(self, row: ExpectedRow) -> Figures | None:
        try:
            figures = {title: row.figure(title) for title in self._titles}
        except PuzzleError:
            if self._update:  # which mends it
                return None
            raise
        is_unsolvable = figures == dict.fromkeys(_SOLVED)
        return figures | {"solutions": 0} if is_unsolvable else figures

    def _figures_of(self, result: Result) -> Figures:
        job = result.job
        assert job
        if self._titles == _EXPLORED:
            return {"farthest": job.farthest, "states": job.states}
        return {"cost": job.cost, "solutions": job.solution_count or 0}

    def _difference(self, subject: _Subject, listed_as: str | None) -> Difference | None:
        source, _, result = subject
        expected = self._expected[listed_as] if listed_as else None
        if not result.job:
            return Difference(source, "bad input", expected, problem=result.error)
        if result.job.status != "done":
            why = result.job.message or result.job.status
            return Difference(source, "unfinished", expected, problem=why)
        if (found := self._figures_of(result)) == expected:
            return None
        return Difference(source, "changed" if expected else "new", expected, found)

    def _write(self, subjects: list[_Subject], listed: dict[str, str]) -> None:
        """A row keeps its spelling and its remarks, so that only what has changed is rewritten."""
        rows = []
        for source, _, result in subjects:
            old = self._rows.get(listed.get(source, ""))
            name = old.source if old and not _LINE.search(old.source) else source
            remarks = old.remarks if old else [""] * len(self._table.remark_titles)
            rows.append([name, *self._figures_of(result).values(), *remarks])
        rows.sort(key=lambda cells: _in_natural_order(str(cells[0])))
        text = expected_results.written([*self._titles, *self._table.remark_titles], rows)
        try:
            with atomic_write(self._file.resolve()) as file:
                # Excel reads UTF-8 only after a byte order mark.
                file.write(text.encode("ascii" if text.isascii() else "utf-8-sig"))
        except OSError as error:
            reason = (error.strerror or "").lower()
            raise InputError(f"{self._file}: cannot be written: {reason}") from None


def _subjects_of(results: Sequence[Result]) -> list[_Subject]:
    """A puzzle of a collection is known by its title or else its number, since lines shift."""
    files: dict[str, dict[str | int, Result]] = defaultdict(dict)
    for number, result in enumerate(results):
        origin, within = _file_and_rest(result.source)
        # A file that is given twice counts once, but the texts and dicts of Python have no names.
        files[_plain_path(origin)][number if origin in _NAMELESS else within] = result
    subjects = []
    for path, members in files.items():
        titles = Counter(result.job.name for result in members.values() if result.job)
        paths = _spellings_of(path)
        for number, (place, result) in enumerate(members.items(), 1):
            title = result.job and result.job.name
            parts = [f", {title}"] if title and titles[title] == 1 else []
            parts += [f", entry {number}", *([place] if isinstance(place, str) else [])]
            if str(place).startswith(", level "):  # rules number their levels themselves
                parts = parts[-1:]
            parts = ["", *parts] if len(members) == 1 else parts
            aliases = [_comparable(one + part) for one in paths for part in parts]
            subjects.append(_Subject(path + parts[0], aliases, result))
    return subjects


def _file_and_rest(place: str) -> tuple[str, str]:
    file = place.origin if isinstance(place, Place) else re.sub(r", level [0-9]+$", "", place)
    return file, place.removeprefix(file)


def _plain_path(origin: str) -> str:
    """A file's path as any system and any checkout would spell it. Other sources stay."""
    if not os.path.exists(origin):  # noqa: PTH110 - it raises nothing
        return origin
    whole = Path(os.path.abspath(origin))  # noqa: PTH100 - a link keeps its own name
    is_below = whole.is_relative_to(Path.cwd())
    return (whole.relative_to(Path.cwd()) if is_below else Path(origin)).as_posix()


def _spellings_of(path: str) -> list[str]:
    """The path, and each end of its whole: a file may have been written from another folder."""
    if not os.path.exists(path):  # noqa: PTH110
        return [path]
    parts = Path(os.path.abspath(path)).parts  # noqa: PTH100
    return [path, *(Path(*parts[at:]).as_posix() for at in range(len(parts)))]


def _comparable(source: str) -> str:
    return re.sub(r"^(\.\.?/)+", "", normalize("NFC", " ".join(source.split())).replace("\\", "/"))


def _match(subjects: list[_Subject], listed: Collection[str]) -> dict[str, str]:
    """The file's name for each subject's source. A name that fits several subjects is nobody's."""
    sources = {subject.source for subject in subjects}
    matches = {name: name for name in listed if name in sources}
    fitting: dict[str, set[str]] = defaultdict(set)
    for subject in subjects:
        for alias in () if subject.source in matches else subject.aliases:
            fitting[alias].add(subject.source)
    for name in listed:
        if name not in sources and len(fits := fitting.get(_comparable(name), ())) == 1:
            matches.setdefault(min(fits), name)
    return matches


def _in_natural_order(source: str) -> list[tuple[int, str]]:
    """A key by which level 2 comes before level 10."""
    parts = re.split(r"([0-9]+)", source)
    return [(int(part), part) if at % 2 else (0, part) for at, part in enumerate(parts)]


def _in_words(figures: Figures | None) -> str:
    if not figures:
        return ""
    (title, cost), (counts, count) = figures.items()
    if cost is None and not count:
        return "no solution"
    how_many = f"no count of {counts}" if count is None else counted(Decimal(count), counts[:-1])
    return f"{title} {'none' if cost is None else cost} and {how_many}"


def _as_json(figures: Figures | None) -> dict[str, object] | None:
    """As in a job's JSON, a count of solutions is text."""
    if not figures:
        return None
    return {
        title: None
        if figure is None
        else (to_digits(int(figure)) if title == "solutions" else as_number(figure))
        for title, figure in figures.items()
    }
