"""A puzzle's keys, with checked access and errors that point at the line."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from plywave.puzzles.errors import PuzzleError, quote, unknown
from plywave.puzzles.text import CONTROL, without_remark
from plywave.puzzles.toml_slips import explain_syntax

MAX_NAME = 200

_WHOLE = re.compile(r"\s*[-+]?[0-9]{1,30}(\.0)?\s*")


class Row(NamedTuple):
    """A line of a grid, and where it stands."""

    text: str
    place: str

    def error(self, problem: str) -> PuzzleError:
        return PuzzleError(f"{self.place}: {problem}")


class Document:
    def __init__(self, values: Mapping[str, Any], origin: str, lines: Sequence[str] = ()) -> None:
        self.origin = origin
        self._lines = lines
        self.values: dict[str, Any] = {}
        for key, value in values.items():
            if key.lower() in self.values:
                raise self.error(key, f"{quote(key.lower())} is given twice")
            self.values[key.lower()] = value

    @classmethod
    def from_toml(cls, lines: Sequence[str], origin: str) -> Self:
        try:
            return cls(tomllib.loads("\n".join([*lines, ""])), origin, lines)
        except RecursionError:
            raise PuzzleError(f"{origin}: lists or tables are nested too deeply") from None
        except tomllib.TOMLDecodeError as error:
            raise explain_syntax(str(error), lines, origin) from None

    def error(self, key: str, problem: str, table: str | None = None) -> PuzzleError:
        line = self._line_of(key, self._line_of(table) or 0) if table else self._line_of(key)
        if line is None and table:
            line = self._line_of(table)
        return PuzzleError(f"{self._place(line)}: {problem}")

    def allow_only(self, keys: Sequence[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, unknown("key", key, keys))

    def require(self, key: str, example: str) -> Any:
        if key not in self.values:
            raise self.error(key, f"{key!r} is missing; add {example}")
        return self.values[key]

    def choice(self, key: str, choices: Iterable[str], default: str) -> str:
        word = str(self.values.get(key, default)).strip()
        if word.lower() not in choices:
            raise self.error(key, unknown(key, word, choices))
        return word.lower()

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if str(value).lower() not in ("true", "false"):
            raise self.error(key, f"{key} must be true or false, not {quote(value)}")
        return str(value).lower() == "true"

    def label(self, value: object, what: str, key: str, table: str | None = None) -> str:
        """A name that is safe to print on one line."""
        if isinstance(value, list | dict):
            raise self.error(key, f"{what} must be text, not {quote(value)}", table)
        text = " ".join(str(value).split())
        if CONTROL.search(text):
            raise self.error(key, f"{what} holds a control character: {quote(text)}", table)
        if len(text) > MAX_NAME:
            raise self.error(key, f"{what} is longer than {MAX_NAME} characters", table)
        return text

    def whole(
        self, value: object, what: str, span: tuple[int, int], key: str, table: str | None = None
    ) -> int:
        """A whole number within `span`, also if it was saved as 5.0 or "5"."""
        if isinstance(value, float | str) and _WHOLE.fullmatch(str(value)):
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

    def rows(self, key: str) -> list[Row]:
        """The non-blank lines of a grid, given as one string or as a list of rows."""
        value = self.require(key, f'{key} = """ and a grid, closed by """')
        if isinstance(value, list):
            texts = [
                " ".join(map(str, row)) if isinstance(row, list) else str(row) for row in value
            ]
        elif isinstance(value, str):
            texts = re.split(r"[\r\n]", value)
        else:
            raise self.error(key, f"{key} must be a grid between triple quotes, not {quote(value)}")
        rows: list[Row] = []
        line = self._line_of(key)
        # The key's own line holds a row only if the grid starts there.
        opens_below = line and re.search(r"""=\s*(["']{3}|\[)\s*$""", self._lines[line - 1])
        after = (line or 1) - (not opens_below)
        for text in filter(str.strip, texts):
            found = self._line_with(text.strip(), after) if line else None
            after = found or after
            place = f"{self._place(found or line)} (row {len(rows) + 1} of the {key})"
            row = Row(without_remark(text), place)
            if CONTROL.search(text):
                raise row.error(f"a control character is in {quote(text)}")
            rows.append(row)
        if not rows:
            raise self.error(key, f"the {key} is empty")
        return rows

    def _place(self, line: int | None) -> str:
        return f"{self.origin}, line {line}" if line else self.origin

    def _line_of(self, key: str, after: int = 0) -> int | None:
        # tomllib keeps no positions, so look for the key as it would be written.
        written = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""", re.IGNORECASE)
        numbered = enumerate(self._lines[after:], after + 1)
        return next((number for number, line in numbered if written.match(line)), None)

    def _line_with(self, text: str, after: int) -> int | None:
        numbered = enumerate(self._lines[after : after + 50], after + 1)
        return next((number for number, line in numbered if text in line), None)
