import os

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

import plywave
from plywave.common.units import from_digits, to_digits
from plywave.db import schema, views
from plywave.db.connection import parse_url
from plywave.db.database import Database
from plywave.db.models import Base

from support.harness import database, execute

pytestmark = pytest.mark.quick


def test_the_migrations_add_up_to_the_models(either_database):
    assert ScriptDirectory(str(schema.MIGRATIONS)).get_current_head() == schema.HEAD
    with database().session(writes=True) as session:
        connection = session.connection()
        for view in views.VIEWS:
            connection.execute(text(f"DROP VIEW {view}"))
        Base.metadata.drop_all(connection)
        connection.execute(text(f"DROP TABLE {schema.VERSION_TABLE}"))
        schema.migrate(connection)
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.VERSION_TABLE}
        )
        assert compare_metadata(context, Base.metadata) == []
    assert plywave.solve("zurg").cost == 60


def test_counts_of_any_length_are_text():
    assert to_digits(10**5000 + 7) == "1" + "0" * 4999 + "7"
    assert from_digits("9" * 5000) == 10**5000 - 1


def test_klotskis_solutions_take_a_row_a_step(either_database):
    plywave.solve("klotski")
    assert execute("SELECT count(*) FROM graph_pages") == [(113,)]


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM graph_pages WHERE remaining = 30",
        "DELETE FROM graph_pages",
        "UPDATE graph_pages SET data = substr(data, 1, 30) WHERE remaining = 30",
        "UPDATE graph_pages SET data = (SELECT data FROM graph_pages WHERE remaining = 1)",
        "DELETE FROM solution_counts",
        "UPDATE jobs SET solution_count = '5'",
    ],
)
def test_damage_is_reported_and_never_read_as_an_answer(cli, either_database, damage):
    plywave.solve("klotski")
    execute(damage)
    status, out, err = cli("solutions", 1, "--limit", 1)
    assert (status, out) == (3, "")
    assert "damaged" in err


def test_a_newer_database_is_left_alone(cli, either_database):
    opened = database()
    execute("UPDATE plywave_version SET version_num = '9999'")
    assert "newer plywave" in cli("jobs").err
    with opened.session() as session:
        assert session.scalar(text("SELECT * FROM plywave_version")) == "9999"


def test_only_db_upgrade_migrates_a_database_given_by_url(cli, either_database, monkeypatch):
    if either_database == "sqlite":
        monkeypatch.setenv("PLYWAVE_DATABASE_URL", "sqlite:///shared.db")
    opened = Database(parse_url(os.environ["PLYWAVE_DATABASE_URL"]))
    with opened.session(writes=True) as session:
        schema.migrate(session.connection(), "0005")
    for command in ("jobs", "solve zurg", "gc", "serve --port 0", "up", "scheduler"):
        status, _, error = cli(*command.split())
        assert (status, "run 'plywave db upgrade'" in error) == (3, True)
    with opened.session() as session:
        assert session.scalar(text("SELECT * FROM plywave_version")) == "0005"
    assert cli("db", "upgrade").status == 0
    assert plywave.solve("zurg").cost == 60


def test_the_database_url_is_honoured(monkeypatch, tmp_path, home):
    monkeypatch.setenv("PLYWAVE_DATABASE_URL", f"sqlite:///{tmp_path}/other.db")
    plywave.solve("zurg")
    assert (tmp_path / "other.db").exists()
    assert not (home / "plywave.db").exists()


@pytest.mark.parametrize(
    ("setting", "value", "phrase"),
    [
        ("PLYWAVE_DATABASE_URL", "nonsense", "not valid"),
        ("PLYWAVE_DATABASE_URL", "nosuchsql://me:secret@/x", "not valid"),
        ("PLYWAVE_DATABASE_URL", "sqlite://", "must name a file"),
        ("PLYWAVE_DATABASE_URL", "sqlite:///notes.txt", "not a database"),
        ("PLYWAVE_HOME", "notes.txt", "set PLYWAVE_HOME"),
    ],
)
def test_a_bad_setting_gets_one_line(cli, monkeypatch, tmp_path, setting, value, phrase):
    (tmp_path / "notes.txt").write_text("precious " * 50)
    monkeypatch.setenv(setting, value)
    status, _, err = cli("solve", "zurg")
    [line] = err.splitlines()
    assert status == 3
    assert phrase in line
    assert "secret" not in line
    assert (tmp_path / "notes.txt").read_text() == "precious " * 50


def test_an_interrupt_outlives_a_failure_to_clear_up_after_it():
    def interrupted():
        with database().session() as session:
            try:
                raise KeyboardInterrupt
            finally:
                session.connection().exec_driver_sql("SELECT * FROM nothing_at_all")

    with pytest.raises(KeyboardInterrupt):
        interrupted()


def test_a_fault_that_cannot_pass_is_not_waited_for(cli, either_database):
    database()
    execute("ALTER TABLE checkpoints RENAME TO gone")
    status, _, err = cli("solve", "klotski", "--quiet")
    assert (status, "checkpoints" in err, "waiting" in err) == (3, True, False)
