"""Views for people who bring their own SQL client. Their columns outlast changes of the tables."""

from sqlalchemy import Connection

_SCALES = " ".join(f"WHEN {places} THEN {10**places}.0" for places in range(1, 7))
_OF_JOB = "FROM jobs j JOIN {} t ON t.job_id = coalesce(j.source_id, j.id)"


def _in_units(column: str) -> str:
    return f"CASE j.decimals WHEN 0 THEN {column} ELSE {column} / CASE j.decimals {_SCALES} END END"


VIEWS = {
    "plywave_jobs": (
        f"j.id, name, kind, metric, mode, status, solved, {_in_units('cost')} AS cost, "
        f"{_in_units('budget')} AS budget, goal_positions, solution_count, states, strategy, "
        "trim(tags) AS tags, source_id AS answered_from, seconds, created_at, finished_at "
        "FROM jobs j"
    ),
    "plywave_levels": (
        f"j.id AS job_id, {_in_units('t.cost')} AS cost, t.states, t.partial "
        f"{_OF_JOB.format('levels')}"
    ),
    "plywave_solution_counts": (
        f"j.id AS job_id, {_in_units('t.cost')} AS cost, t.solutions "
        f"{_OF_JOB.format('solution_counts')} WHERE j.status = 'done'"
    ),
    "plywave_distances": (
        f"j.id AS job_id, {_in_units('t.distance')} AS distance, t.states "
        f"{_OF_JOB.format('distance_counts')}"
    ),
    # Boards have whole costs, and a bare column lets a query use their index.
    "plywave_boards": (
        "j.id AS job_id, t.cost, t.number, t.board, t.states AS positions "
        f"{_OF_JOB.format('boards')}"
    ),
    "plywave_board_counts": (
        f"j.id AS job_id, t.cost, t.components, t.boards {_OF_JOB.format('board_counts')}"
    ),
    "plywave_censuses": (
        "j.id AS job_id, j.piece_sets, j.states AS positions, j.components, "
        "CAST(sum(t.components) AS bigint) AS solvable, max(t.cost) AS farthest "
        f"{_OF_JOB.format('board_counts')} WHERE j.mode = 'census' AND j.status = 'done' "
        "GROUP BY j.id"
    ),
}


def create(connection: Connection) -> None:
    """Create the views. None is ever dropped, since a user's own view may be built on it."""
    how = "OR REPLACE VIEW" if connection.dialect.name == "postgresql" else "VIEW IF NOT EXISTS"
    for name, query in VIEWS.items():
        connection.exec_driver_sql(f"CREATE {how} {name} AS SELECT {query}")
