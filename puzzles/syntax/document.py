"""A puzzle's keys, with checked access and errors that point at the line."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Self

from plywave.common.checks import CONTROL, check_decimal, check_label, number_in
from plywave.common.costs import MAX_BUDGET
from plywave.common.errors import InputError
from plywave.common.wording import quote, unknown
from plywave.puzzles.errors import Place, PuzzleError
from plywave.puzzles.syntax.rows import Row
from plywave.puzzles.syntax.text import MAX_BYTES, without_remark
from plywave.puzzles.syntax.toml_errors import explain_syntax

_WHOLE = re.compile(r"\s*[-+]?[0-9]{1,30}(\.0)?\s*")
_CELL_SEPARATORS = re.compile(r"[,;|\t]")


class Document:
    def __init__(
        self,
        values: Mapping[str, Any],
        origin: str,
        lines: Sequence[str] = (),
        skipped: int = 0,
        places: Mapping[str, str] | None = None,
    ) -> None:
        """Hold the keys' values.

        `lines` are those of the file, from the one after the first `skipped`. A format whose keys
        are not written in its lines gives their `places`, and its grids as lists of Row.
        """
        self.origin, self._lines, self._skipped = origin, lines, skipped
        self._places = places or {}
        self.values: dict[str, Any] = {}
        for key, value in values.items():
            if key.lower() in self.values:
                raise self.error(key, f"{quote(key.lower())} is given twice")
            self.values[key.lower()] = value

    @classmethod
    def from_toml(cls, lines: Sequence[str], origin: str, skipped: int = 0) -> Self:
        try:
            values = tomllib.loads("\n".join([*lines, ""]), parse_float=number_in)
        except RecursionError:
            raise PuzzleError.at(origin, "lists or tables are nested too deeply") from None
        except tomllib.TOMLDecodeError as error:
            raise explain_syntax(str(error), lines, origin, skipped) from None
        return cls(values, origin, lines, skipped)

    @classmethod
    def from_python(cls, values: Mapping[Any, Any], origin: str) -> Self:
        """A dict's keys. Tuples, ranges and NumPy's values stand for what a file would have."""

        def plain(value: Any) -> Any:
            if isinstance(value, Mapping | range):
                return dict(value) if isinstance(value, Mapping) else list(value[:MAX_BYTES])
            if hasattr(value, "tolist"):
                return value.tolist()
            if isinstance(value, Decimal):
                return str(value)
            raise TypeError(f"a {type(value).__name__} cannot be a key's value")

        try:
            text = json.dumps(values, default=plain, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise PuzzleError.at(origin, f"{error}; use text, numbers, lists and dicts") from None
        if len(text) > MAX_BYTES:
            raise PuzzleError.at(origin, f"too large; the limit is {MAX_BYTES >> 10} KiB")
        return cls(json.loads(text, parse_float=number_in), origin)

    def with_values(self, values: Mapping[str, Any]) -> "Document":
        """A copy in which `values` replace the file's own. Errors in them point at no line."""
        replaced = {self._line_of(key) for key in values}
        lines = ["" if n in replaced else line for n, line in enumerate(self._lines, 1)]
        places = {key: place for key, place in self._places.items() if key not in values}
        return Document({**self.values, **values}, self.origin, lines, self._skipped, places)

    def with_only(self, values: Mapping[str, Any]) -> "Document":
        return Document(values, self.origin, self._lines, self._skipped, self._places)

    def error(self, key: str, problem: str, table: str | None = None) -> PuzzleError:
        if key in self._places:
            return PuzzleError.at(self._places[key], problem)
        line = self._line_of(key, self._line_of(table) or 0) if table else self._line_of(key)
        if line is None and table:
            line = self._line_of(table)
        return PuzzleError.at(self._place(line), problem)

    def allow_only(self, keys: Sequence[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, unknown("key", key, keys))

    def require(self, key: str, example: str) -> Any:
        if key not in self.values:
            error = self.error(key, f"{key!r} is missing; add {example}")
            error.missing_key = key
            raise error
        return self.values[key]

    def choice(self, key: str, choices: Iterable[str], default: str) -> str:
        word = str(self.values.get(key, default)).strip()
        if word.lower() not in choices:
            raise self.error(key, unknown(key, word, choices))
        return word.lower()

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if str(value).lower() not in ("true", "false"):
            raise self.error(key, f"{key} must be true or false, not {quote(value)}")
        return str(value).lower() == "true"

    def label(self, value: object, what: str, key: str, table: str | None = None) -> str:
        """A name that is safe to print on one line."""
        try:
            return check_label(what, value)
        except InputError as error:
            raise self.error(key, str(error), table) from None

    def whole(
        self, value: object, what: str, span: tuple[int, int], key: str, table: str | None = None
    ) -> int:
        """A whole number within `span`, also if it was saved as 5.0 or "5"."""
        if isinstance(value, float | str | Decimal) and _WHOLE.fullmatch(str(value)):
            value = int(str(value).partition(".")[0])
        if not isinstance(value, int) or isinstance(value, bool):
            problem = f"must be a whole number, not {quote(value)}"
        elif value < span[0]:
            sign = "is negative; it " if value < 0 else ""
            problem = f"{sign}must be at least {span[0]}, not {quote(value)}"
        elif value > span[1]:
            problem = f"must be at most {span[1]:,}, not {quote(value)}"
        else:
            return value
        raise self.error(key, f"{what} {problem}", table)

    def decimal(
        self, value: object, what: str, most: int, key: str, table: str | None = None
    ) -> Decimal:
        try:
            return check_decimal(what, value, most)
        except InputError as error:
            raise self.error(key, str(error), table) from None

    def budget(self, value: object, decimals: int) -> int:
        """The budget in the engine's whole numbers, rounded down to what a solution can cost."""
        most = MAX_BUDGET // 10**decimals
        return int(self.decimal(value, "the budget", most, "budget").scaleb(decimals))

    def items(self, key: str, example: str, span: tuple[int, int]) -> list[Any]:
        value = self.require(key, example)
        if not isinstance(value, list) or not span[0] <= len(value) <= span[1]:
            count = span[0] if span[0] == span[1] else f"{span[0]} to {span[1]:,}"
            raise self.error(key, f"{key} must be a list of {count} items, as in {example}")
        return value

    def indexes(self, key: str, given: object, known: Sequence[str], what: str) -> list[int]:
        """The place in `known` of one given name, or of each in a list."""
        names = list(map(str, given if isinstance(given, list) else [given]))
        if strangers := [name for name in names if name not in known]:
            raise self.error(key, unknown(what, strangers[0], known))
        return list(map(known.index, names))

    def lists(self, key: str) -> list[list[Any]]:
        value = self.values[key]
        if not (isinstance(value, list) and all(isinstance(item, list) for item in value)):
            raise self.error(key, f"{key} must be a list of lists, as in [[2, 1], [], []]")
        return value

    def picture(self, key: str, spreadsheet: bool = False) -> list[Row]:
        """A grid in which spaces count, less the indentation that all of its rows share."""
        rows = self.rows(key, keep_blank=True)
        if spreadsheet and any(_CELL_SEPARATORS.search(row.text) for row in rows):
            cells = ([c.strip(' "') or "#" for c in _CELL_SEPARATORS.split(r.text)] for r in rows)
            rows = [Row("".join(line), r.place) for line, r in zip(cells, rows, strict=True)]
        indent = min(len(row.text) - len(row.text.lstrip()) for row in rows if row.text.strip())
        if len({row.text[:indent] for row in rows if row.text.strip()}) > 1:
            indent = 0  # tabs and spaces
        rows = [row.part(indent, len(row.text.rstrip())) for row in rows]
        for row in rows:
            if "\t" in row.text:
                problem = "a tab could stand for any number of squares; use spaces"
                raise row.error(problem, row.text.index("\t"))
        return rows

    def rows(self, key: str, keep_blank: bool = False) -> list[Row]:
        """The lines of a grid, given as one string or as a list of rows.

        A blank line counts only with `keep_blank`, within the grid, and if it is made of spaces.
        """
        value = self.require(key, f'{key} = """ and a grid, closed by """')
        if isinstance(value, list) and value and isinstance(value[0], Row):
            return list(value)
        if isinstance(value, list):
            texts = [" ".join(map(str, r)) if isinstance(r, list) else str(r) for r in value]
        elif isinstance(value, str):
            texts = re.split(r"[\r\n]", value)
        else:
            raise self.error(key, f"{key} must be a grid between triple quotes, not {quote(value)}")
        rows: list[Row] = []
        line = self._line_of(key)
        # The key's own line holds a row only if the grid starts there.
        opens_below = line and re.search(r"""[=:]\s*(["']{3}|\[)\s*$""", self._lines[line - 1])
        after = (line or 1) - (not opens_below)
        filled = [number for number, text in enumerate(texts) if text.strip()]
        inner = texts[filled[0] : filled[-1] + 1] if filled else []
        for text in (text for text in inner if text.strip() or (keep_blank and text)):
            found = self._line_with(text.strip(), after) if line else None
            after = found or after
            remark = f" (row {len(rows) + 1} of the {key})"
            place = Place.of(self._place(found or line), None, remark=remark)
            row = Row(text if keep_blank else without_remark(text), place)
            if found and (indent := self._lines[found - 1].rfind(text)) >= 0:
                row = Row.as_written(row.text, place, indent)
            if CONTROL.search(text):
                raise row.error(f"a control character is in {quote(text)}")
            rows.append(row)
        if not rows:
            raise self.error(key, f"the {key} is empty")
        return rows

    def _place(self, line: int | None) -> str:
        return Place.of(self.origin, line and line + self._skipped)

    def _line_of(self, key: str, after: int = 0) -> int | None:
        # tomllib keeps no positions, so look for the key as it would be written.
        written = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=:.\]]""", re.IGNORECASE)
        numbered = enumerate(self._lines[after:], after + 1)
        return next((number for number, line in numbered if written.match(line)), None)

    def _line_with(self, text: str, after: int) -> int | None:
        numbered = enumerate(self._lines[after : after + 50], after + 1)
        return next((number for number, line in numbered if text in line), None)
