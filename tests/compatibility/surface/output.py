"""The fields of what each command prints with --json, and the columns with --csv."""

import json

from surface.facts import shape
from surface.homes import ALL, DECIMAL, KEPT, PAUSED, PYTHON, SOLVED, STOPPED

import plywave

# In this order, since some change the jobs. With --fresh, no stored answer affects the types.
JSON = [
    "jobs",
    f"status {DECIMAL}",
    f"watch {SOLVED}",
    f"solutions {ALL}",
    f"solutions {ALL} --count",
    f"show {PYTHON}",
    f"must-pass {SOLVED}",
    f"hint {KEPT}",
    f"hardest {KEPT}",
    f"stats {KEPT}",
    f"positions {KEPT}",
    "estimate pancake:4",
    "import job.plywave",
    "solve zurg --fresh --tag a --max-states 1000 --memory 1G --time-limit 1h",
    "solve zurg absent.toml --fresh",
    "explore pancake:4 --fresh",
    "verify zurg buzz+woody> <buzz rex+hamm> <woody buzz+woody>",
    "verify pancake:3 nonsense",
    "check zurg",
    "puzzles",
    "puzzles zurg",
    f"resume {STOPPED} --max-states 1000",
    f"cancel {PAUSED}",
    "gc",
    "workers",
]
CSV = [
    "jobs",
    f"solutions {ALL}",
    f"stats {KEPT}",
    "solve zurg",
    "explore pancake:4",
    "submit zurg",
]


def observe(cli):
    facts = {}

    def run(command, *arguments):
        printed = cli(*command.split(), *arguments, "--json").out
        assert printed, f"{command} printed nothing"
        if command.startswith(("solutions", "hardest", "positions")):  # a value on each line
            value = [json.loads(line) for line in printed.splitlines()]
        else:
            value = json.loads(printed)
        facts.update(shape(f"{command} --json", value))
        return value

    cli("export", SOLVED, "job.plywave")
    for command in JSON:
        run(command)
    run("pause", run("submit breakfast --fresh")["id"])
    for command in CSV:
        header = cli(*command.split(), "--csv").out.splitlines()[0]
        for place, column in enumerate(header.split(","), 1):
            is_in_order = command.startswith("explore")  # the manual shows this header whole
            facts[f"{command} --csv column {column}"] = place if is_in_order else "present"
    return facts | shape("status --json, while running", _progress(cli))


def _progress(cli):
    seen = []

    def look(progress):
        if progress.phase == "searching" and not seen:
            [job] = plywave.list_jobs(status="running")
            seen.append(json.loads(cli("status", job.id, "--json").out)["progress"])

    plywave.solve("zurg", fresh=True, progress=look)
    return {"progress": seen[0]}
