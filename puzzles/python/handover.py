"""Give a plug-in to a command's own engine. What is pickled here goes only to its children."""

import io
import linecache
import pickle
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import cloudpickle

from plywave.puzzles.errors import ChangedRulesError
from plywave.puzzles.python import loading, own_files, values
from plywave.puzzles.python.code import Origin, PluginCode

Setup = Callable[[], None]  # it raises in a process that cannot have the very same rules
_CACHED_FUNCTION = type(lru_cache(len))


@contextmanager
def searching(code: PluginCode) -> Iterator[PluginCode]:
    """The code to search with. Raises if its values have changed since the job last stopped."""
    if code.origin.path:
        yield code
        return
    # A first search works on the user's own lists, and a later one on the job's copies.
    if code.values_at_rest:
        _require_same(code.values_now(), code.values_at_rest)
    with loading.with_the_users_data(code) as in_use:
        try:
            yield in_use
        finally:
            code.values_at_rest = code.values_now()


def is_tied(code: PluginCode, edition: loading.Edition) -> bool:
    """Whether the plug-in behaves differently on another thread.

    It may, if it uses an SQLite connection or `decimal`'s context.
    """
    with ThreadPoolExecutor(1) as other:
        return other.submit(_require_behaviour, code, edition).exception() is not None


def setup_for(code: PluginCode, edition: loading.Edition, copy: Path | None) -> Setup | None:
    """The function that loads the plug-in in a worker process.

    It is None if the plug-in must stay in this process, or is too small to start another for.
    """
    if code.files.are_rewritten or code.is_small:
        return None
    if code.origin.path:
        return partial(_load_file, edition, copy)
    try:
        _Pickler(pickled := io.BytesIO()).dump(code.names)
    except Exception:  # whatever a user's object raises
        return None
    # A notebook's cells are in no file, and errors quote their lines.
    cells = {name: linecache.cache.get(name) for name in code.origin.other_files}
    cells = {name: entry for name, entry in cells.items() if entry and len(entry) > 1}
    return partial(
        _load_functions, edition, pickled.getvalue(), code.origin, code.values_now(), cells
    )


def _load_file(edition: loading.Edition, copy: Path | None) -> None:
    _require_same((code := loading.find(edition, copy)).values, edition.values)
    _require_behaviour(code, edition)


def _load_functions(
    edition: loading.Edition,
    pickled: bytes,
    origin: Origin,
    expected: values.Values,
    cells: Mapping[str, Any],
) -> None:
    """Unpickle a Puzzle's functions, and raise unless they are the same as the user's.

    What is pickled by name is imported here, and so may differ.
    """
    if own_files.any_was_edited():
        raise ChangedRulesError("this process may have kept a file's old contents")
    linecache.cache.update(cells)
    _require_same((code := loading.adopt(pickle.loads(pickled), origin)).values, expected)
    _require_behaviour(code, edition)


def _require_behaviour(code: PluginCode, edition: loading.Edition) -> None:
    if not loading.behaves_as(edition, code):
        raise ChangedRulesError.of_moves()


def _require_same(found: values.Values, expected: values.Values) -> None:
    if name := values.first_difference(found, expected):
        raise ChangedRulesError.of_value(name)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Pickle a notebook's cached function by value, not by name; and refuse an open file."""
        if isinstance(value, _CACHED_FUNCTION) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, io.IOBase):  # cloudpickle would send its text, as it is now
            raise pickle.PicklingError("an open file")
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: Mapping[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
