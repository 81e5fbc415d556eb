"""The one interpreter of plans. Its caller runs the tasks, and a recorder keeps the results."""

from collections.abc import Sequence
from typing import Protocol

from plywave.db.results import GraphPage
from plywave.scheduler.plan.instructions import (
    Commit,
    CopyPages,
    Dispatch,
    Finish,
    Instruction,
    Plan,
    Stop,
)
from plywave.store.backends.base import TaskStore
from plywave.store.codecs.pages import Format, check_pages
from plywave.worker.protocol.events import Report


class Recorder(Protocol):
    """Each method may be called again after it has raised."""

    def commit(self, commit: Commit) -> None: ...

    def add_pages(self, pages: Sequence[GraphPage]) -> None: ...

    def finish(self, finish: Finish) -> None: ...

    def stop(self, stop: Stop) -> None: ...


class Interpreter:
    def __init__(self, plan: Plan[None], store: TaskStore, recorder: Recorder) -> None:
        self._plan, self._store, self._recorder = plan, store, recorder
        self._current: Instruction | None = None

    def step(self) -> Instruction:
        """Carry out the next instruction and return it. If that raises, the next step tries again.

        A Dispatch is the caller's to carry out, and ends with `hand_in`.
        """
        instruction = self._current = self._current or next(self._plan)
        match instruction:
            case Dispatch():
                return instruction
            case Commit():
                self._recorder.commit(instruction)
            case CopyPages():
                self._recorder.add_pages(self._read(instruction))
            case Finish():
                self._recorder.finish(instruction)
            case Stop():
                self._recorder.stop(instruction)
        self._current = None
        return instruction

    def hand_in(self, reports: list[Report]) -> None:
        assert isinstance(self._current, Dispatch)
        self._current.reports, self._current = reports, None

    def _read(self, copy: CopyPages) -> list[GraphPage]:
        bodies = self._store.read([page.piece for page in copy.pages])
        for body in bodies:
            check_pages(body, Format.PLANES)  # what goes into SQL is never computed again
        return [
            GraphPage(page.number, page.remaining, page.first_key, body)
            for page, body in zip(copy.pages, bodies, strict=True)
        ]
