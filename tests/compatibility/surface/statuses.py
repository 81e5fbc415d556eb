"""The exit status of each way in which a command can end."""

import signal
from pathlib import Path
from subprocess import PIPE

from surface.entry_points import started
from surface.homes import ALL, KEPT, PAUSED, SOLVED, STOPPED, UNSOLVABLE

import plywave

FILES = {
    "wrong-parity.txt": "2 1 3\n4 5 0\n",
    "one-way.py": (
        "start, reversible = 0, True\n"
        "def moves(n): return [('up', n + 1)] * (n < 3)\n"
        "def is_goal(n): return n == 3\n"
    ),
}
SCENARIOS = {
    "help": "--help",
    "the version": "--version",
    "a solution": "solve zurg",
    "an exploration": "explore pancake:4",
    "a queued job": "submit breakfast",
    "the status of a stopped job": f"status {STOPPED}",
    "moves that solve": "verify zurg buzz+woody> <buzz rex+hamm> <woody buzz+woody>",
    "a sound definition": "check zurg",
    "a hint": f"hint {KEPT}",
    "no solution": "solve wrong-parity.txt",
    "no solution within the budget": "solve zurg --budget 55",
    "watching a job with no solution": f"watch {UNSOLVABLE}",
    "the solutions of a job with none": f"solutions {UNSOLVABLE}",
    "moves that do not solve": "verify zurg buzz+woody>",
    "an unsound definition": "check one-way.py",
    "a hint for an unreachable position": f"hint {KEPT} wrong-parity.txt",
    "an unknown command": "nonsense",
    "an unknown flag": "solve zurg --nonsense",
    "a missing argument": "solve",
    "a missing file": "solve absent.toml",
    "an unknown job": "status 999",
    "a rank past the last": f"show {ALL} --rank 999",
    "cancelling a finished job": f"cancel {SOLVED}",
    "a limit": "explore pancake:5 --max-states 5",
    "the solutions of a stopped job": f"solutions {STOPPED}",
    "cancelling a paused job": f"cancel {PAUSED}",
    "watching a cancelled job": f"watch {PAUSED}",
    "a batch that is solved": "solve zurg pancake:3",
    "a batch with no solution to one": "solve zurg wrong-parity.txt",
    "a batch with also a limit": "solve wrong-parity.txt breakfast --max-states 5 --fresh",
    "a batch with also bad input": "solve absent.toml breakfast --max-states 5 --fresh",
}


def observe(cli):
    for name, text in FILES.items():
        Path(name).write_text(text)
    facts = {name: cli(*command.split()).status for name, command in SCENARIOS.items()}
    return facts | {"Ctrl-C": _interrupted()}


def _interrupted():
    with started("watch", plywave.submit("pancake:7").id, stderr=PIPE) as process:
        process.stderr.readline()  # it says that it waits, so it has set up its signals
        process.send_signal(signal.SIGINT)
        return process.wait(60)
