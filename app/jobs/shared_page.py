"""What the page that shares a finished job says and shows."""

from collections.abc import Sequence
from decimal import Decimal

from plywave.common.progress_wording import cell
from plywave.common.wording import counted
from plywave.drawing.animation import animate, animate_moves
from plywave.drawing.job_page import Exhibit, Rules
from plywave.puzzles.model.briefings import briefing_of
from plywave.queries.boards import census_counts
from plywave.queries.lost_starts import lost_start
from plywave.queries.solutions import MAX_FRAMES, Board, Solution
from plywave.queries.stats import Level
from plywave.queries.stored import StoredJob


def figures_of(stored: StoredJob, levels: Sequence[Level]) -> dict[str, str]:
    record, puzzle, spec = stored.record, stored.puzzle, stored.record.spec
    figures = {}
    if record.solved and record.cost is not None:
        figures["Best"] = counted(stored.in_units(record.cost), puzzle.unit)
        label = "Plans" if spec.mode == "all" else "Solutions"
        figures[label] = f"{Decimal(record.solution_count or 0):,f}"
        figures["Goal positions"] = cell(record.goal_positions)
    elif record.solved is False:
        figures["Result"] = "No solution"
    budget = None if spec.max_cost is None else stored.in_units(spec.max_cost)
    if spec.mode == "census":
        census = census_counts(stored)
        figures["Sets of pieces"] = cell(census.piece_sets)
        figures["Components"] = cell(census.components)
        figures["Solvable"] = cell(census.solvable)
        figures["Hardest"] = counted(len(census.hardest) - 1, puzzle.unit)
    is_explored = spec.mode == "explore"
    if is_explored and not stored.lack_of_rules and (lost := lost_start(stored)):
        figures["Its own start" if spec.all_starts else "Result"] = "No solution"
        budget = budget if lost.missed_budget is None else lost.missed_budget
    if budget is not None:
        figures["Budget"] = counted(budget, puzzle.unit)
    seen = "Positions" if is_explored else "Positions searched"
    figures["Solvable starts" if spec.all_starts else seen] = cell(record.states)
    if is_explored and levels:
        figures["Hardest" if spec.all_starts else "Farthest"] = counted(
            levels[-1].cost, puzzle.unit
        )
    if spec.puzzle.metric:
        figures[f"One {puzzle.unit} is"] = puzzle.metrics[spec.puzzle.metric]
    return figures


def rules_of(stored: StoredJob) -> Rules | None:
    """The reader may not know the puzzle, nor how its moves are written."""
    if stored.lack_of_rules:
        return None
    given = briefing_of(stored.playable)
    goals = [animate([goal]) for goal in given.unseen_goals()]
    return Rules(given.text, given.key_to_moves if stored.record.solved else "", goals)


def exhibit_of(stored: StoredJob, solution: Solution | None) -> Exhibit | None:
    """The solution's replay; or the start, if there is no solution or it is too long."""
    if stored.lack_of_rules:
        return None
    puzzle = stored.playable
    start = animate_moves(puzzle, puzzle.start, [])
    if not solution:
        return Exhibit("The start", start)
    heading = f"The solution of rank {cell(solution.rank)}: {counted(solution.cost, puzzle.unit)}"
    if len(solution.moves) < MAX_FRAMES:
        return Exhibit(heading, solution.animation(), solution.moves)
    remark = (
        f"A replay may have at most {MAX_FRAMES:,} positions, so here are the start and the moves."
    )
    return Exhibit(heading, start, solution.moves, remark)


def exhibit_of_the_hardest(board: Board | None) -> Exhibit | None:
    if not board:
        return None
    heading = f"The hardest stored board: {counted(board.distance, board.puzzle.unit)}"
    return Exhibit(heading, animate_moves(board.puzzle, board.position, []))
