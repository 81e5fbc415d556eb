"""The manual's examples work."""

import re
import shlex
from pathlib import Path

import pytest

import plywave
from plywave.formats import sources

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


FILES_SHOWN = re.findall(
    r"^\$ cat (\S+)\n((?:.+\n)+)", "\n".join(examples("console")), re.MULTILINE
)


@pytest.mark.parametrize("text", examples("toml"), ids=lambda text: text.split('"')[1])
def test_each_puzzle_has_a_solution(text):
    assert plywave.solve(text).solved


def test_the_python_runs():
    for code in examples("python"):
        if not code.startswith("# "):
            exec(code, {})
    assert {job.name for job in plywave.list_jobs()} > {"Escape from Zurg", "Klotski"}


@pytest.mark.parametrize(
    "session", examples("console"), ids=lambda text: text.partition("$ plywave ")[2].split()[1]
)
def test_each_session_shows_real_output(cli, tmp_path, session):
    for code in examples("python") + examples("toml"):
        if name := re.match(r"# (\w+\.(py|toml))", code):
            with (tmp_path / name[1]).open("a") as file:
                file.write(code)
    for name, text in FILES_SHOWN:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for shown in session.split("$ plywave ")[1:]:
        line, _, output = shown.partition("\n")
        status, out, err = cli(*shlex.split(line))
        shown = output.strip().removesuffix("...")
        assert re.search(r"\w", shown.rpartition(": ")[2]), "an example must show its result"
        assert (status, out[: len(shown)]) == (0, shown), err


def test_the_worked_example_has_real_numbers():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    puzzle = sources.load(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    level, seen = {puzzle.start}, set()
    for cost in (1, 2, 3):
        seen |= level
        successors = {move.position for position in level for move in puzzle.moves(position)}
        read, written = (
            ", ".join(map(str, sorted(puzzle.encode(position)[0] for position in positions)))
            for positions in (level, successors)
        )
        assert f"| {cost} | {read} | {written} |" in page
        level = successors - seen


def test_every_path_that_the_architecture_names_exists():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    named = re.findall(r"`([\w./]+(?:/|/\w+\.py))`", page)
    folders = (one for one in ROOT.iterdir() if one.name not in (".git", ".venv", "build"))
    files = " ".join(path.as_posix() for one in folders for path in one.rglob("*"))
    assert len(named) > 30
    assert [path for path in named if "NAME" not in path and path not in files] == []
