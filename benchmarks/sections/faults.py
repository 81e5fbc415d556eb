"""The chaos run: jobs that a fault strikes must end as undisturbed ones do."""

from collections import defaultdict

from chaos import MOST_STALL_SECONDS, case_of, play
from harness import Bench, Section
from results import Figures
from tables import seconds, table

_TEXT = """
Each seeded run strikes one job at a random point, with one fault or two at once: in a service on
SQLite, on PostgreSQL, or with a shard and an archive; or within a command. $kinds kinds of job take
turns, among them each strategy, symmetry and `--keep`. A run is exact if its levels, counts,
distances, and first and last solutions equal an undisturbed run's. A stall is the longest wait for
a commit once the job is free to go on. Three services share the machine at a time.

$faults

`benchmarks/chaos.py` runs other seeds.
"""
_RUNS, _AT_ONCE = 116, 3


def _measure(bench: Bench) -> Figures:
    outcomes, by_fault = play(range(_RUNS * bench.rounds), _AT_ONCE), defaultdict(list)
    for seed, outcome in outcomes.items():
        by_fault[case_of(seed).fault.__name__.replace("_", " ")].append(outcome)
    by_fault["all"] = list(outcomes.values())
    rows = []
    for fault, some in by_fault.items():
        exact = sum(outcome.verdict == "exact" for outcome in some)
        backward = sum(outcome.in_backward_pass for outcome in some)
        stall = max(outcome.longest_stall for outcome in some)
        rows.append([fault, len(some), exact, backward, seconds(stall) if stall else ""])
    inexact = sum(outcome.verdict != "exact" for outcome in outcomes.values())
    longest = max(outcome.longest_stall for outcome in outcomes.values())
    bench.at_most("Disturbed runs that were not exact", 0, inexact, "")
    bench.at_most("Their longest stall", MOST_STALL_SECONDS, longest, " s")
    titles = ["Fault", "Runs", "Exact", "Struck in the backward pass", "Longest stall"]
    kinds = len({outcome.work for outcome in outcomes.values()})
    return Figures({"kinds": str(kinds), "faults": table(titles, rows)})


SECTION = Section("faults", "Faults", 360, _TEXT, _measure)
