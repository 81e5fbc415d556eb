"""One attempt at a job: from a checkpoint until it ends or loses states.

It keeps the checkpoint in SQL in step with the blobs in the store.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plywave.common.version import solver_checksum
from plywave.db.boards import BoardCount, BoardGroup, NewBoards
from plywave.db.ownership import Extent, Ownership, StoredLevel
from plywave.puzzles.errors import ChangedRulesError
from plywave.puzzles.families import census_for, from_definition
from plywave.scheduler.errors import TaskError
from plywave.scheduler.plan.checkpoint import restore
from plywave.scheduler.plan.context import PlanContext, Tuning
from plywave.scheduler.plan.instructions import Commit, Plan
from plywave.scheduler.plan.job_plan import first_checkpoint, plan
from plywave.scheduler.run.recovery import Recovery
from plywave.store.backends.base import Store
from plywave.store.codecs.boards import decode_boards
from plywave.store.errors import LostDataError
from plywave.worker.protocol.sealing import seal

_SET_MEMBER_BYTES = 49  # beside the state itself
# A task is a small part of the memory limit, so that those in flight cannot pass it by much.
_LIMIT_BYTES_A_TASK_WORD = 64
_LEAST_TASK_WORDS = 50_000
# Tasks are sent before the commit that precedes them is stored, and early ones a round sooner
# still. So an earlier attempt may have made blobs for this many rounds after the next commit.
_ROUNDS_AHEAD = 2


class Attempt:
    """One attempt's checkpoint and blobs. Each method may be called again after it has raised."""

    def __init__(
        self,
        ownership: Ownership,
        store: Store,
        tuning: Tuning,
        uses_redis: bool,
        recovery: Recovery,
    ) -> None:
        self._ownership, self._store = ownership, store
        if unknown := sorted(ownership.record.unknown_options):
            raise TaskError(f"the scheduler lacks its option {unknown[0]!r}; upgrade plywave there")
        puzzle = from_definition(ownership.spec.puzzle.definition)
        self.context = PlanContext(ownership.spec, puzzle, ownership.token, tuning, uses_redis)
        self.context = replace(self.context, census=census_for(ownership.spec.wish))
        may_have_changed = not puzzle.is_pinned
        afresh = recovery.afresh and not ownership.spec.wish  # whose checkpoint names no states
        saved = None if afresh or may_have_changed else restore(ownership.checkpoint())
        self.checkpoint = saved or first_checkpoint(self.context)
        if self.checkpoint.salt and not recovery.has_doubts:
            self.context = replace(self.context, salt=self.checkpoint.salt)
        self.checkpoint.salt = self.context.salt
        if self.checkpoint.solver != solver_checksum():
            self.checkpoint.solver = None
        self.blob_bytes = 0
        self._member_bytes = _SET_MEMBER_BYTES + 8 * puzzle.words
        self._needed: set[str] = set()
        self.reported: set[str] = set()  # the blobs that the plan was told of since its last commit
        self._ahead: dict[str, int] = {}  # other blobs, with the rounds of tasks that each outlived
        self._workers: Callable[[], int] | None = None  # counts them, once the attempt is open

    @property
    def uses_set(self) -> bool:
        return self.checkpoint.seen == "set" and not self.checkpoint.counting

    @property
    def memory(self) -> int:
        members = self.checkpoint.states if self.uses_set else 0
        return self.blob_bytes + members * self._member_bytes

    def open(self, memory_limit: int, set_bytes: int, workers: Callable[[], int]) -> Plan[None]:
        """Let tasks write to the store, and return the plan, sized for the room that there is."""
        tuning = self.context.tuning
        fitting = max(_LEAST_TASK_WORDS, memory_limit // _LIMIT_BYTES_A_TASK_WORD)
        tuning = replace(
            tuning,
            task_words=min(tuning.task_words, fitting),
            set_states=min(tuning.set_states, set_bytes // self._member_bytes),
        )
        context = replace(
            self.context, tuning=tuning, workers=lambda: self.checkpoint.workers or workers()
        )
        self._store.open(seal(context.description()))
        self._workers = workers
        return plan(context, self.checkpoint)

    def add_files(self, files: dict[str, str]) -> None:
        """Add files that a plug-in has read to the job's rules.

        Raises if two workers have read different contents.
        """
        for name, checksum in files.items():
            if self.checkpoint.files.setdefault(name, checksum) != checksum:
                raise TaskError(str(ChangedRulesError.of_file(name)))

    def columns(self) -> dict[str, Any]:
        """What the job's row shows of the attempt."""
        columns, definition = self.checkpoint.columns(), self._ownership.spec.puzzle.definition
        if files := self.checkpoint.files:
            # A puzzle that is only loaded has not read them, so none is known to be this one.
            columns["puzzle"] = definition | {"files": definition.get("files", {}) | files}
            columns["fingerprint"] = None
        return columns

    def prepare(self, commit: Commit) -> Callable[[dict[str, Any]], None]:
        """A function that commits the checkpoint as it is now, with more columns of the job's row.

        The plan may go on before that function is called.
        """
        checkpoint, counting = self.checkpoint, self.checkpoint.counting
        # Listed before the commit, which only the job's owner can make. So a scheduler that
        # freezes here and wakes as a stranger deletes nothing of its successor's.
        held, needed = self._store.contents(), checkpoint.blobs()
        if missing := needed - held.keys():
            raise LostDataError(f"the stored states {min(missing)!r} are missing")
        extent = Extent(
            oldest_needed=checkpoint.levels[0].cost if checkpoint.levels else 0,
            newest_level=checkpoint.levels[-1].cost if checkpoint.levels else -1,
            last_layer=counting.done if counting else -1,
            last_page=counting.pages if counting else 0,
        )
        levels = [StoredLevel(one.cost, one.size, one.partial, seal(one)) for one in commit.levels]
        boards = self._new_boards(commit)
        if self._workers:
            checkpoint.workers = self._workers() or checkpoint.workers
        head, columns = checkpoint.head(), self.columns()
        surplus = self._without_work_ahead(held.keys() - needed)
        if self.uses_set:
            surplus.discard(self.context.set_name)
        # A new attempt trusts no copy in memory: one may be why the last attempt ended.
        in_use = checkpoint.blobs(self._oldest_in_use()) if self._workers else set()
        self.blob_bytes = sum(held[name] for name in needed)

        def store(more_columns: dict[str, Any]) -> None:
            all_columns = columns | more_columns
            self._ownership.commit(head, levels, commit.counts, extent, boards, **all_columns)
            self._needed = needed
            self._store.delete(surplus)
            self._store.retire(needed - in_use)

        return store

    def stop(self, spares_tasks: bool, **columns: Any) -> None:
        """End the job at a limit, and free the states that its checkpoint does not need.

        With `spares_tasks`, the blobs of the tasks since the checkpoint stay too.
        """
        surplus = self._store.contents().keys() - self._needed
        if spares_tasks:
            surplus = self._of_other_attempts(surplus)
        self._ownership.end("stopped", **columns)
        self._store.delete(surplus)

    def _new_boards(self, commit: Commit) -> NewBoards | None:
        if not (tally := self.checkpoint.boards):
            return None
        bodies = self._store.read([one.piece for one in commit.boards]) if commit.boards else []
        groups = [
            BoardGroup(one.cost, one.number, one.place, *decode_boards(body))
            for one, body in zip(commit.boards, bodies, strict=True)
        ]
        counts = [
            BoardCount(cost, tally.hardest.get(cost), tally.stored.get(cost, 0))
            for cost in tally.hardest | tally.stored
        ]
        return NewBoards(counts, groups)

    def _without_work_ahead(self, surplus: set[str]) -> set[str]:
        """The `surplus` blobs, less those that a task may yet find in place of making them."""
        unknown = surplus - self._of_other_attempts(surplus) - self.reported - self._needed
        self._ahead = {name: self._ahead.get(name, 0) + bool(self.reported) for name in unknown}
        self.reported = set()
        if self.checkpoint.boards:  # its tasks are taken one by one, so any number may be ahead
            return surplus - unknown
        return surplus - {name for name, rounds in self._ahead.items() if rounds <= _ROUNDS_AHEAD}

    def _of_other_attempts(self, names: set[str]) -> set[str]:
        return {name for name in names if f".{self.checkpoint.salt}." not in name}

    def _oldest_in_use(self) -> int:
        lookback, levels = self.context.puzzle.lookback, self.checkpoint.levels
        if lookback is None or self.context.spec.mode == "all" or not levels:
            return 0
        return levels[-1].cost + 1 - max(1, lookback)
