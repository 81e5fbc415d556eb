"""The tasks that make levels of sorted runs."""

import numpy as np

from plywave.puzzles.errors import PuzzleError
from plywave.puzzles.model.goals import MAX_GOALS, HasManyGoals, goal_states
from plywave.store.codecs.blobs import BlobWriter
from plywave.store.ops import sets
from plywave.worker.protocol.events import Report
from plywave.worker.protocol.messages import (
    Expand,
    ListGoals,
    Merge,
    Seed,
)
from plywave.worker.tasks import screens
from plywave.worker.tasks.context import Context
from plywave.worker.tasks.levels import InMemory, LevelBuilder
from plywave.worker.tasks.stored_levels import level_of

_MOST_GOAL_PORTIONS = 500  # a task cannot be interrupted, so it must end soon even if it finds none


def seed(task: Seed, context: Context, blob: BlobWriter) -> Report:
    puzzle, builder = context.puzzle, LevelBuilder(context, task.graph, blob)
    listed = goal_states(puzzle) if task.graph.backwards else [puzzle.encode(puzzle.start)]
    if listed is None:
        return Report(refusal=f"there are more than {MAX_GOALS:,} goals to search from")
    if listed:
        states = sets.sort_unique(context.keys(np.array(listed, np.uint64), task.graph.symmetric))
        builder.add_level(0, states, targets=None)
        builder.prune(0, states)  # only to report the start's bound, if it is over the limit
    return builder.report


def list_goals(task: ListGoals, context: Context, blob: BlobWriter) -> Report:
    puzzle, portions, count = context.puzzle, [np.empty((0, context.puzzle.words), np.uint64)], 0
    if isinstance(puzzle, HasManyGoals):
        for portion in puzzle.goal_portions(task.part):
            if (count := count + len(portion)) > task.most or len(portions) > _MOST_GOAL_PORTIONS:
                return Report(refusal="too much for one task", goal_positions=count)
            portions.append(portion)
    elif (listed := goal_states(puzzle)) is None:
        raise PuzzleError(f"there are more than {MAX_GOALS:,} goals to search from")
    else:
        portions.append(np.array(listed, np.uint64).reshape(-1, puzzle.words))
    states = sets.sort_unique(context.keys(np.concatenate(portions), task.graph.symmetric))
    return Report(waiting={0: blob.add(states)} if len(states) else {})


def expand(task: Expand, context: Context, blob: BlobWriter) -> Report:
    chunk, builder = context.read(task.chunk), LevelBuilder(context, task.graph, blob)
    if task.remember:
        committed = chunk if task.remember == task.chunk else context.read(task.remember)
        context.store.seen_set(task.set_name).add(committed)
    if task.ahead:
        runs = InMemory(builder, context, task.ahead, task.cost, chunk).run()
    else:
        screen = screens.states_of(task.screen, task.job, context) if task.screen else None
        builder.stores_moves = (
            context.puzzle.effort > 1 and context.description.spec.mode == "solve"
        )
        runs = builder.successors(task.cost, chunk, screen)
    compress = context.description.compresses and not task.ahead
    builder.report.waiting = {cost: blob.add(run, compress) for cost, run in runs.items()}
    return builder.report


def merge(task: Merge, context: Context, blob: BlobWriter) -> Report:
    states = sets.keep_within(context.read(task.runs), task.keys)
    if task.seen is None:
        states = sets.union_of_runs(states)
    else:
        states = sets.union_without(states, context.read(task.seen.packed))
    if task.among is not None:
        states = level_of(context, task.among).holding(states)
    if task.seen is None:
        return Report(waiting={task.cost: blob.add(states)} if len(states) else {})
    builder = LevelBuilder(context, task.graph, blob)
    states = builder.prune(task.cost, builder.outside_the_set(states, task.seen))
    if len(states):
        targets = None if task.targets is None else context.read_joined(task.targets)
        builder.add_level(task.cost, states, targets)
    return builder.report
