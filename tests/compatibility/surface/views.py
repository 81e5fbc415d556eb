"""The SQL views: their columns, and their rows for the recorded home."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

TIMES = ("seconds", "created_at", "finished_at")


def observe(cli):
    assert cli("db", "upgrade").status == 0
    facts = {}
    with closing(sqlite3.connect(Path(os.environ["PLYWAVE_HOME"], "plywave.db"))) as connection:
        for (view,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'view'"):
            cursor = connection.execute(f"SELECT * FROM {view} ORDER BY 1, 2")
            rows = cursor.fetchall()
            # Column by column, so that a new column changes no recorded fact.
            for place, (column, *_) in enumerate(cursor.description):
                values = [row[place] for row in rows]
                if column in TIMES:
                    values = [type(value).__name__ for value in values]
                facts[f"{view} column {place + 1:02}"] = column
                facts[f"{view}.{column}"] = values
    return facts
