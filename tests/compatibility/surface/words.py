"""The words that options and puzzle files accept. Each is really given."""

import json
import tomllib
from pathlib import Path

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text())
METRICS = {
    "klotski": "step slide move",
    "gatehouse": "step slide move",
    "jam": "slide step",
    "warehouse": "push move",
    "rings": "given quarter half",
}
SIZED = "pancake:5 tiles:4x3 hanoi:3x4 burnt:4 topspin:6x3"
CHOICES = {
    "submit breakfast --engine": "auto celery",
    "solve pancake:3 --engine": "local",
    "submit breakfast --seen": "auto set packed",
    "submit breakfast --strategy": "auto bfs bidirectional bounded",
    "submit eight --goal": "hole-last hole-first",
    "submit breakfast --memory": "500M 8G 500MB 8GB",
    "submit breakfast --time-limit": "90s 30m 1h30m",
    "jobs --limit 1 --status": "queued running paused done stopped cancelled failed",
    "jobs --limit 1 --sort": "id created name cost solutions states seconds -cost",
    "jobs --limit 1 --family": " ".join([*SAMPLES["kinds"], "python"]),
    "jobs --limit 1 --since": "7d 2020-01-31 2020-01-31T18:00",
    "jobs --limit": "1,000",
}


def observe(cli):
    def read(*arguments):
        ran = cli("submit", *arguments, "--json")
        if ran.status:
            return "refused"
        job = json.loads(ran.out)
        return job["kind"] + (f" by {job['metric']}" if job["metric"] else "")

    def read_file(text, *arguments):
        Path("sample.txt").write_text(text)
        return read("sample.txt", *arguments)

    facts = {}
    for command, words in CHOICES.items():
        for word in [*words.split(), "nonsense"]:
            status = cli(*command.split(), word).status
            facts[f"{command} {word}"] = "refused" if status else "accepted"
    for entry in json.loads(cli("puzzles", "--json").out):
        facts[f"catalogue {entry['name']}"] = read(entry["name"])
    for name in SIZED.split():
        facts[f"sized {name}"] = read(name)
    for name, metrics in METRICS.items():
        for metric in metrics.split():
            facts[f"metric {name} {metric}"] = read(name, "--metric", metric)
    for name, text in SAMPLES["kinds"].items():
        facts[f"kind {name}"] = read_file(f'kind = "{name}"\n{text}')
    for name, text in SAMPLES["formats"].items():
        facts[f"format {name}, recognised"] = read_file(text)
        facts[f"format {name}, forced"] = read_file(text, "--format", name)
    for name in ("xsb", "sok"):
        facts[f"format {name}, forced"] = read_file(SAMPLES["formats"]["sokoban"], "--format", name)
    return facts
