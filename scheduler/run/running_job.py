"""One job under way, a step at a time, through whatever goes wrong."""

import logging
import time
from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from plywave.common.units import size_in_words
from plywave.common.wording import on_one_line
from plywave.db.errors import DatabaseUnavailableError, SupersededError
from plywave.scheduler.engines.base import Capacity
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan import limits
from plywave.scheduler.plan.instructions import Commit, CopyPages, Dispatch, Finish, Stop
from plywave.scheduler.run.fair_share import Account
from plywave.scheduler.run.interpreter import Interpreter
from plywave.scheduler.run.ledger import Ledger
from plywave.scheduler.run.recorder import Recorder
from plywave.store.errors import LostDataError, StoreError, UnavailableError
from plywave.worker.protocol.events import Done, Event, Failed

log = logging.getLogger(__name__)

_COPIES_A_TURN = 2


class State(Enum):
    STARTING = auto()  # it must load its checkpoint, for a new attempt
    READY = auto()  # it waits for workers, and for room in the store
    PLANNING = auto()  # the interpreter is at an instruction that needs no worker
    WORKING = auto()  # tasks are out
    STOPPING = auto()  # it has passed a limit, which is not yet recorded
    FAILING = auto()  # it has failed, which is not yet recorded
    ENDED = auto()  # or it is no longer ours


_SETBACKS = (State.STARTING, State.STOPPING, State.FAILING, State.ENDED)
TRANSITIONS = {
    State.STARTING: (State.READY, *_SETBACKS),
    State.READY: (State.PLANNING, *_SETBACKS),
    State.PLANNING: (State.WORKING, *_SETBACKS),
    State.WORKING: (State.PLANNING, *_SETBACKS),
    State.STOPPING: _SETBACKS,
    State.FAILING: (State.ENDED,),
    State.ENDED: (State.ENDED,),
}


class RunningJob:
    """A job within a driver, which takes it from state to state of TRANSITIONS.

    A step that meets an unavailable store or database raises, and is taken again next time.
    """

    def __init__(self, recorder: Recorder, account: Account, lease_seconds: float) -> None:
        self.recorder, self.account, self.state = recorder, account, State.STARTING
        self.ledger, self._lease_seconds = Ledger(lease_seconds), lease_seconds
        self._interpreter: Interpreter | None = None
        self._record_the_end: Callable[[], None] = lambda: None  # if STOPPING or FAILING
        self._capacity: Capacity | None = None  # None until it is observed
        self._giving_way_to: RunningJob | None = None

    @property
    def has_ended(self) -> bool:
        return self.state is State.ENDED

    def observe(self, capacity: Capacity, now: float) -> None:
        if (other := self._giving_way_to) and not other.has_ended:
            obstacle = f"Redis is full; job {other.recorder.job_id} goes first"
            capacity = capacity._replace(obstacle=obstacle)
        self._capacity = capacity
        self.recorder.observe(capacity, now)

    def give_way_to(self, other: "RunningJob") -> None:
        """Free this job's states, and start over when the other has ended."""
        if State.STARTING in TRANSITIONS[self.state]:
            self._log(logging.WARNING, "job gives way", to=other.recorder.job_id)
            self._giving_way_to, self._capacity = other, None
            self.recorder.start_over()
            self._enter(State.STARTING)

    def request_stop(self, stop: Stop) -> None:
        if State.STOPPING in TRANSITIONS[self.state]:
            self._record_the_end = partial(self.recorder.stop, stop)
            self._enter(State.STOPPING)

    def drop(self) -> None:
        """Let go of a job that was paused, cancelled or taken over."""
        self._enter(State.ENDED)

    def note(self, event: Event, now: float) -> None:
        self._guarded(lambda: self._note(event, now))

    def advance(self, heard_until: float) -> bool:
        """Take a step. Returns True if another may follow at once."""
        self.flush()
        if time.monotonic() < self.recorder.not_before:
            return False
        self._guarded(lambda: self._step(heard_until))
        if self.state is State.READY:
            return not (self._capacity and self._capacity.obstacle)
        return not (self.has_ended or self.ledger.is_waiting)

    def flush(self) -> None:
        if self.recorder.must_flush:
            self._guarded(self.recorder.flush)

    def _note(self, event: Event, now: float) -> None:
        if not self.ledger.note(event, now):
            return
        self.recorder.clock.hear(event, now)
        self.recorder.hear(event)
        if isinstance(event, Done):
            self.account.task_seconds = event.seconds
        elif isinstance(event, Failed) and event.fault in ("data", "damage"):
            raise LostDataError(event.cause)
        elif isinstance(event, Failed) and event.fault != "unwanted":
            self._log(logging.WARNING, "task failed", task=event.task, cause=event.cause)

    def _step(self, heard_until: float) -> None:
        match self.state:
            case State.WORKING:
                self._watch_the_tasks(heard_until)
            case State.PLANNING:
                self._follow_the_plan()
            case State.STARTING:
                self.recorder.load()
                self._enter(State.READY)
                self._open()
            case State.READY:
                self._open()
            case State.STOPPING | State.FAILING:
                self._record_the_end()
                self._enter(State.ENDED)

    def _open(self) -> None:
        if self._capacity and not self._capacity.obstacle:
            self._interpreter = Interpreter(self.recorder.open(), self.recorder)
            self._enter(State.PLANNING)
            self._follow_the_plan()

    def _follow_the_plan(self) -> None:
        assert self._interpreter
        copies = 0  # a large graph takes many, and other jobs must have their turns meanwhile
        while isinstance(instruction := self._interpreter.step(), Commit | CopyPages):
            if (copies := copies + isinstance(instruction, CopyPages)) == _COPIES_A_TURN:
                return
        if isinstance(instruction, Dispatch):
            self._enter(State.WORKING)
            self.ledger.begin(instruction)
            self.recorder.dispatch(instruction, self.ledger)
        elif isinstance(instruction, Finish | Stop):
            self._enter(State.ENDED)

    def _watch_the_tasks(self, heard_until: float) -> None:
        assert self._interpreter
        if not self.ledger.is_waiting:
            self.recorder.hand_in(self.ledger.blobs)
            self._interpreter.hand_in(self.ledger.reports)
            self._enter(State.PLANNING)
            self._follow_the_plan()
        else:
            for task in self.ledger.expire(heard_until):
                self._log(logging.WARNING, "task is overdue, and goes again", task=task.name)
        if self.state is State.WORKING:  # also between tasks, since quick ones end within a turn
            self._check_the_limits()

    def _check_the_limits(self) -> None:
        recorder = self.recorder
        if stop := limits.passed(
            recorder.spec, time=recorder.clock.seconds, memory=recorder.memory
        ):
            self.request_stop(stop)
        elif recorder.memory > recorder.memory_limit:
            reason = f"passed the default memory limit of {size_in_words(recorder.memory_limit)}"
            self.request_stop(Stop(limits.CAPACITY, reason))

    def _enter(self, state: State) -> None:
        assert state in TRANSITIONS[self.state], f"{self.state} cannot lead to {state}"
        self.state = state
        if state in _SETBACKS:
            self.ledger = Ledger(self._lease_seconds)
        self.recorder.clock.compiling.clear()
        if state is State.ENDED:
            self.recorder.close()

    def _guarded(self, work: Callable[[], None]) -> None:
        """Do work on the job's clock. A fault leads to the state that deals with it."""
        began = time.thread_time()
        try:
            work()
            self.recorder.clock.add(time.thread_time() - began, time.monotonic())
        except (UnavailableError, DatabaseUnavailableError):
            raise
        except SupersededError:
            self._log(logging.INFO, "job is no longer ours")
            self._enter(State.ENDED)
        except LostDataError as error:
            if State.STARTING in TRANSITIONS[self.state]:
                self._guarded(partial(self._recover, str(error)))
        except Exception as error:
            if State.FAILING not in TRANSITIONS[self.state]:  # the failure cannot be recorded
                self._enter(State.ENDED)
                raise
            is_expected = isinstance(error, StoreError | TaskError)
            cause = str(error) if is_expected else f"{type(error).__name__}: {error}"
            self._record_the_end = partial(self.recorder.fail, on_one_line(cause[:1000]))
            self._enter(State.FAILING)

    def _recover(self, cause: str) -> None:
        self.recorder.recover(cause)
        self._enter(State.STARTING)

    def _log(self, severity: int, event: str, **facts: object) -> None:
        log.log(severity, event, extra={"job": self.recorder.job_id, **facts})
