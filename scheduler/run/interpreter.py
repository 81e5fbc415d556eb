"""Follow a plan. Its tasks are left to the driver, and all else goes to a recorder."""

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
from plywave.scheduler.run.recorder import Recorder
from plywave.store.codecs.pages import Format, check_pages
from plywave.worker.protocol.events import Report


class Interpreter:
    def __init__(self, plan: Plan[None], recorder: Recorder) -> None:
        self._plan, self._recorder = plan, recorder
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
        bodies = self._recorder.store.read([page.piece for page in copy.pages])
        for body in bodies:
            check_pages(
                body, Format.PLANES, Format.GRID
            )  # what goes into SQL is never computed again
        return [
            GraphPage(page.number, page.remaining, page.first_key, body)
            for page, body in zip(copy.pages, bodies, strict=True)
        ]
