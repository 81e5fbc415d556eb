"""One attempt at a job: follow its plan from a checkpoint, and keep SQL and the store in step."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

from msgspec import structs

from plywave.common.checksums import solver_checksum
from plywave.db.claim import Claim, Extent, StoredLevel
from plywave.db.database import GraphPage
from plywave.db.models import JobRow
from plywave.puzzles.families import from_definition
from plywave.puzzles.model.puzzle import Puzzle
from plywave.scheduler.plan.checkpoint import Checkpoint, Encoding, restore
from plywave.scheduler.plan.context import Brief, SeenChoice, Tuning
from plywave.scheduler.plan.instructions import Commit, CopyPages, Instruction
from plywave.scheduler.plan.job_plan import plan
from plywave.scheduler.plan.strategies.auto import first_choice, for_a_large_one
from plywave.store.backends.base import Store, TaskStore
from plywave.store.codecs.pages import Format, check_pages
from plywave.store.errors import LostDataError
from plywave.worker.protocol.messages import Mode, seal

_SET_MEMBER_BYTES = 49  # beside the state itself
# A task is a small part of the memory limit, so that those in flight cannot pass it by much.
_LIMIT_BYTES_A_TASK_WORD = 64
_LEAST_TASK_WORDS = 50_000
_WORDS_A_SMALL_STATE = 32  # of successors; a puzzle with more stops being small sooner


class Attempt:
    """Each method may be called again after it has raised."""

    def __init__(self, claim: Claim, store: Store, has_seen_set: bool, afresh: bool) -> None:
        self._claim, self._store = claim, store
        self._puzzle = from_definition(claim.job.puzzle)
        job = claim.job
        may_use_set = has_seen_set and job.strategy_choice in ("auto", "bfs")
        self._seen = cast(SeenChoice, job.seen_choice) if may_use_set else "packed"
        saved = None if afresh else restore(claim.checkpoint())
        self.state = saved or first_state(job, self._puzzle, self._seen)
        if self.state.solver != solver_checksum():
            self.state.solver = None
        self._member_bytes = _SET_MEMBER_BYTES + 8 * self._puzzle.words
        self._blob_bytes = 0
        self._needed: set[str] = set()
        self._set_name: str | None = None

    @property
    def total(self) -> int | None:
        job = self._claim.job
        is_whole = job.mode == "explore" and job.budget is None and not job.symmetry
        return self._puzzle.reachable if is_whole else None

    @property
    def uses_set(self) -> bool:
        return self.state.seen == "set" and not self.state.counting

    @property
    def memory(self) -> int:
        return self._blob_bytes + self.uses_set * self._member_bytes * self.state.states

    def with_a_set_within(self, room: int, tuning: Tuning) -> Tuning:
        return replace(tuning, set_states=min(tuning.set_states, room // self._member_bytes))

    def add_blob(self, size: int) -> None:
        self._blob_bytes += size

    def open(
        self, tuning: Tuning, memory_limit: int, workers: Callable[[], int]
    ) -> Iterator[Instruction]:
        job = self._claim.job
        if not self.state.levels and self._is_worth_ranking(tuning):
            self.state.seen, self.state.free_places = "packed", tuning.free_places
        fitting = max(_LEAST_TASK_WORDS, memory_limit // _LIMIT_BYTES_A_TASK_WORD)
        tuning = replace(tuning, task_words=min(tuning.task_words, fitting))
        brief = brief_for(job, self._puzzle, self.state, tuning, self._seen, workers)
        self._store.open(seal(brief.search(job.puzzle)))
        self._set_name = brief.set_name
        return plan(brief, self.state)

    def _is_worth_ranking(self, tuning: Tuning) -> bool:
        """A job that seeks a goal must keep every level, and seldom fills a bitmap."""
        job = self._claim.job
        if job.mode != "explore" or job.keep or job.symmetry or self._seen == "set":
            return False
        ranking = self._puzzle.ranking(tuning.free_places)
        return bool(ranking and (self._puzzle.reachable or ranking.size) > tuning.ranked_states)

    def prepare(self, commit: Commit, **fields: Any) -> Callable[[], None]:
        """Returns what stores the checkpoint as it is now. The plan may go on before that."""
        state, back = self.state, self.state.counting
        # Listed before the commit, which only the job's owner can make. So a scheduler that
        # freezes here and wakes as a stranger deletes nothing of its successor's.
        held, needed = self._store.contents(), state.blobs()
        if missing := needed - held.keys():
            raise LostDataError(f"the stored states {min(missing)!r} are missing")
        extent = Extent(
            oldest_needed=state.levels[0].cost if state.levels else 0,
            newest_level=state.levels[-1].cost if state.levels else -1,
            last_layer=back.done if back else -1,
            last_page=back.pages if back else 0,
        )
        levels = [StoredLevel(level.cost, level.size, seal(level)) for level in commit.levels]
        fields |= columns_of(state)
        head, surplus = (
            state.head(),
            held.keys() - needed - {self._set_name if self.uses_set else None},
        )
        # A new attempt trusts no copy in memory: one may be why the last attempt ended.
        in_use = state.blobs(self._oldest_in_use()) if self._set_name else set()
        self._blob_bytes = sum(held[name] for name in needed)

        def store() -> None:
            self._claim.commit(head, levels, commit.counts, extent, **fields)
            self._needed = needed
            self._store.delete(surplus)
            self._store.retire(needed - in_use)

        return store

    def _oldest_in_use(self) -> int:
        lookback, levels = self._puzzle.lookback, self.state.levels
        if lookback is None or self._claim.job.mode == "all" or not levels:
            return 0
        return levels[-1].cost + 1 - max(1, lookback)

    def copy_pages(self, copy: CopyPages) -> None:
        self._claim.add_graph_pages(graph_pages(copy, self._store))

    def stop(self, **fields: Any) -> None:
        """End the job at a limit, and keep only what it needs to go on from its checkpoint."""
        surplus = self._store.contents().keys() - self._needed
        self._claim.end("stopped", **fields)
        self._store.delete(surplus)


def first_state(job: JobRow, puzzle: Puzzle[Any], seen: SeenChoice) -> Checkpoint:
    strategy = "bfs" if seen == "set" else job.strategy_choice
    choice = first_choice(strategy, job.symmetry, puzzle, job.mode)
    encoding: Encoding = "packed" if seen == "packed" else "set"
    return Checkpoint(seen=encoding, solver=solver_checksum(), choice=choice)


def columns_of(state: Checkpoint) -> dict[str, Any]:
    """What a job's row shows of its checkpoint."""
    figures = {name: getattr(state, name) for name in ("states", "seen", "passes", "solver")}
    return figures | structs.asdict(state.choice) | structs.asdict(state.tally)


def graph_pages(copy: CopyPages, store: TaskStore) -> list[GraphPage]:
    data = store.read([page.piece for page in copy.pages])
    for body in data:
        check_pages(body, Format.PLANES)  # what goes into SQL is never computed again
    return [GraphPage(*page[:3], body) for page, body in zip(copy.pages, data, strict=True)]


def brief_for(
    job: JobRow,
    puzzle: Puzzle[Any],
    state: Checkpoint,
    tuning: Tuning,
    seen: SeenChoice,
    workers: Callable[[], int],
) -> Brief:
    merge_size = max(1, tuning.task_words // (puzzle.words * puzzle.effort))
    may_change = job.strategy_choice == "auto" and job.mode != "explore" and seen != "set"
    weight = max(_WORDS_A_SMALL_STATE, puzzle.max_moves * puzzle.words)
    second = partial(for_a_large_one, state.choice, puzzle, job.mode)
    return Brief(
        job=job.token,
        attempt=secrets.token_hex(4),
        mode=cast(Mode, job.mode),
        budget=job.budget,
        max_states=job.max_states,
        seen=seen,
        lookback=puzzle.lookback,
        hopeless=None if job.mode == "explore" else puzzle.hopeless,
        keep=job.keep,
        is_reversible=puzzle.reversible and not puzzle.weighted,
        runs_backwards=puzzle.runs_backwards,
        has_one_goal=partial(puzzle.can_list_goals, 1),
        second_choice=second if may_change else None,
        small=tuning.small_states * _WORDS_A_SMALL_STATE // weight,
        ranking=puzzle.ranking(state.free_places),
        chunk_size=tuning.chunk_size or max(1, merge_size // max(1, puzzle.max_moves)),
        merge_size=merge_size,
        workers=workers,
        tuning=tuning,
    )
