"""Questions about stored solutions, held against a plain list of them all."""

import csv
import io
import json
import subprocess
import tracemalloc
from collections import Counter
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PIL import Image

import plywave
from plywave.formats import sources
from plywave.puzzles import catalogue
from plywave.puzzles.model.move_notation import notation_of
from plywave.scheduler.plan.context import Tuning

from support import known, random_puzzles, reference
from support.harness import InlineEngine, fake_redis, run_job
from support.servers import find

MODELS = st.one_of(
    random_puzzles.blocks(sides=(2, 3)),
    random_puzzles.bridges(toys=(3, 4)),
    *(random_puzzles.models(kind) for kind in ("hanoi", "jugs", "peg", "river", "rush", "sokoban")),
)


@settings(max_examples=100)
@given(model=MODELS, slack=st.sampled_from([None, None, 0, 2]), symmetry=st.booleans())
def test_prefixes_goals_and_waypoints_match_the_whole_list(model, slack, symmetry):
    counts = reference.search(model, "solve", random_puzzles.affordable(model, None)).counts
    mode, budget = ("solve", None) if slack is None else ("all", min(counts, default=0) + slack)
    assume(counts and sum(reference.search(model, mode, budget).counts.values()) <= 300)
    engine, tuning = InlineEngine(fake_redis()), Tuning(page_size=2)
    job = run_job(model.toml(), engine, mode, budget, "packed", tuning, symmetry=symmetry)
    everything = list(job.solutions())
    walks = [(model.key(model.start), *reference.replay(model, s.moves)[1]) for s in everything]

    for length in range(3):
        prefix = everything[-1].moves[:length]
        alike = [s for s in everything if s.moves[:length] == prefix]
        assert job.count_solutions(prefix) == len(alike)
        assert list(job.solutions(1, prefix=" ".join(prefix))) == alike[1:]
        assert sorted(job.random_solutions(999, prefix=prefix), key=lambda s: s.rank) == alike

    cheapest = {walk[-1]: s.cost for walk, s in reversed(list(zip(walks, everything, strict=True)))}
    by_goal = list(job.solutions_by_goal())
    assert {walks[s.rank][-1]: s.cost for s in by_goal} == cheapest
    assert by_goal == [everything[s.rank] for s in by_goal][: len(cheapest)]

    found, first = job.must_pass(), walks[0]
    assert {first[w.step] for w in found} == set(first).intersection(*walks)
    forced = {first[w.step : w.step + 2] for w in found if w.move}
    assert forced == set(pairwise(first)).intersection(*map(pairwise, walks))


def test_the_commands_select_solutions(cli, either_database):
    cli("solve", "klotski")
    assert cli("solutions", 1, "--count").out == "274176000\n"
    assert cli("solutions", 1, "--prefix", "dr", "--count").out == "137088000\n"  # by symmetry
    first = json.loads(cli("solutions", 1, "--prefix", "Dr", "--limit", 1, "--json").out)
    assert (first["rank"], first["moves"][0]) == ("137088000", "Dr")
    assert cli("solutions", 1, "--prefix", "Dl Dr")[:2] == (1, "")
    assert "move 2, 'Dl', is blocked" in cli("solutions", 1, "--prefix", "Dl Dl").err
    lines = cli("solutions", 1, "--per-goal", "--json").out.splitlines()
    ends = {reference.replay(known.KLOTSKI, json.loads(line)["moves"])[1][-1] for line in lines}
    assert len(ends) == len(lines) == 2
    cli("solve", "zurg")
    moves = [one["move"] for one in json.loads(cli("must-pass", 2, "--json").out)]
    assert moves == ["buzz+woody>", None, "buzz+woody>", None]
    assert "4 positions and 2 moves" in cli("must-pass", 2).out


def test_samples_are_uniform():
    job = plywave.solve("zurg", all=True, budget=70)
    drawn = Counter(next(job.random_solutions(seed=seed)).rank for seed in range(2000))
    assert len(drawn) == 20
    assert sum((count - 100) ** 2 / 100 for count in drawn.values()) < 43.8  # chi-squared, p 0.001


def test_streaming_takes_constant_memory():
    solutions = plywave.solve("hanoi:4x8").solutions()
    tracemalloc.start()
    used = [tracemalloc.get_traced_memory()[0] for s in solutions if s.rank in (6000, 11600)]
    tracemalloc.stop()
    assert used[1] - used[0] < 400_000  # 5,600 solutions would take 4 MB


def test_a_long_index_is_read_in_parts():
    model = reference.Pancakes((3, 6, 1, 5, 2, 4))
    engine = InlineEngine(fake_redis())
    job = run_job(model.toml(), engine, "all", 9, "packed", Tuning(page_size=2))
    assert job.record.pages > 256  # more than one part
    assert job.solution_count == sum(reference.count_plans(model, 9).values())
    for solution in job.random_solutions(20, seed=1):
        assert reference.replay(model, solution.moves)[0] == solution.cost


@pytest.mark.parametrize(
    ("arguments", "status", "phrase"),
    [
        (["zurg", "woody+BUZZ>", "<buzz", "rex+hamm", "<woody", "buzz+woody>"], 0, "Solved in 60"),
        (["zurg", "buzz+woody> <buzz buzz+rex> <buzz buzz+hamm>"], 1, "budget of 60"),
        (["zurg", "buzz+woody>", "<rex"], 1, "move 2, '<rex', is not among the moves there: <buzz"),
        (["zurg", "<buzz+woody"], 1, "move 1"),
        (["klotski", "Dl", "Gu"], 1, "legal, but do not end at a goal"),
        (["klotski", "Dl,Gur,Zd"], 1, "move 3, 'Zd', is not a block's letter"),
        (["hanoi:3x2", "ab", "A-C", "b->c"], 0, "Solved in 3 moves"),
        (["cube2", "--scramble", "R U", "U' R\u2019"], 0, "Solved in 2 moves"),
        (["#####\n#@$.#\n#####\n", "R"], 0, "Solved in 1 push"),
        (["#####\n#@$.#\n#####\n", "2R"], 1, "move 2, 'R', pushes a box into a wall"),
        (["######\n# $@.#\n######\n", "L"], 1, "legal, but"),
        (['kind="rush"\nmetric="step"\nboard="AAoo\\noooo"', "A+2"], 0, "Solved in 2 steps"),
        (['kind="rush"\nboard="AAoo\\noooo"', "Ad"], 1, "leaves the block's lane"),
        (['kind="bridge"\n[times]\n"big al"=2\nbo=1', "big", "al+bo>"], 0, "Solved in 2"),
    ],
)
def test_verify_names_the_first_illegal_move(cli, arguments, status, phrase):
    ran = cli("verify", *arguments)
    assert (ran.status, phrase in ran.out) == (status, True), ran


@pytest.mark.parametrize(
    "name", sorted({*catalogue.names(), "hanoi:3x3", "peg:triangle"} - {"big-blocks"})
)
def test_every_family_verifies_and_draws_its_own_solution(name):
    solution = plywave.solve(name).solution()
    verdict = plywave.verify(name, notation_of(sources.load(name)).separator.join(solution.moves))
    assert (verdict.solved, verdict.cost, verdict.excess) == (True, solution.cost, 0)
    assert not plywave.verify(name, solution.moves[:-1]).solved
    film = solution.animation()
    assert len(film.frames) == len(solution.moves) + 1
    assert all(before != after for before, after in pairwise(film.frames))
    assert any("animate" in part.tag for part in ElementTree.fromstring(solution.to_svg()).iter())


def test_verify_says_how_far_from_optimal_and_runs_no_kernel(cli, monkeypatch):
    moves = plywave.solve("klotski").solution().moves
    monkeypatch.setattr("plywave.native.kernel.CompiledKernel.__call__", None)
    assert "2 more than the best, 112" in cli("verify", "klotski", "Dr", "Dl", *moves).out
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(moves).encode("utf-16")))
    )
    assert json.loads(cli("verify", "klotski", "-", "--json").out)["excess"] == 0
    assert plywave.verify("klotski", moves, metric="move").best_cost is None


def test_what_is_taken_away_keeps_names_as_text(cli, tmp_path):
    toy, name = '=1 "&\\ x', "=cmd <script>$x^$"
    text = f"kind = 'bridge'\nname = '{name}'\n[times]\n'{toy}' = 1\nb = 2\nc = 3\n"
    job = plywave.solve(text)
    rows = list(csv.reader(cli("solutions", 1, "--csv").out.splitlines()))
    assert (rows[0], rows[1][2][:3], len(rows)) == (["rank", "cost", "moves"], "'=1", 3)
    assert next(csv.DictReader(cli("jobs", "--csv").out.splitlines()))["name"] == f"'{name}"

    graph = subprocess.check_output([find("dot"), "-Tsvg"], input=cli("graph", 1).out.encode())
    assert f"{toy}+b>" in set(ElementTree.fromstring(graph).itertext())
    assert graph.count(b'class="node"') == 6
    assert cli("graph", 1, "--limit", 3).status == 2

    assert cli("show", 1, "--svg", "a.svg", "--gif", "a.gif").status == 0
    assert f"{toy} 1" in set(ElementTree.parse("a.svg").getroot().itertext())
    with Image.open("a.gif") as animation:
        assert animation.n_frames > 3
    assert cli("stats", 1, "--plot", "levels.svg").status == 0
    assert name in set(ElementTree.parse("levels.svg").getroot().itertext())
    assert cli("stats", 1, "--plot", "levels.doc").status == 2
    assert "cannot be written" in cli("show", 1, "--svg", "no/such/folder.svg").err
    assert "&lt;script&gt;" in job._repr_html_()
    assert ElementTree.fromstring(job.start._repr_svg_()).tag.endswith("svg")


def test_verify_takes_what_solutions_prints_and_explains_a_file_name(cli, tmp_path, monkeypatch):
    plywave.solve("klotski")
    (tmp_path / "moves.txt").write_text(cli("solutions", 1, "--offset", 1234, "--limit", 1).out)
    with (tmp_path / "moves.txt").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert "That is optimal" in cli("verify", "klotski", "-").out
    assert "write - < FILE" in cli("verify", "klotski", "moves.txt").err
    assert "no move was given" in cli("verify", "klotski").out
