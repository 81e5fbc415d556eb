"""The keywords behind **options and **filters. Each is really passed, and its effect is noted."""

import plywave

TWO_BOARDS = "1 2 3\n4 0 5\n\n1 0 2\n3 4 5\n"
# A puzzle, the options, and the attributes of the job that show their effect.
OPTIONS = [
    (
        TWO_BOARDS,
        {"format": "tiles", "entry": 2, "goal": "hole-first", "name": "mine", "tags": ["a", "b"]},
        "kind cost name tags",
    ),
    (
        "pancake:4",
        {"budget": 3, "max_states": 99, "memory": "1G", "time_limit": "1h", "priority": 5},
        "budget max_states memory_limit time_limit priority",
    ),
    (
        "pancake:4",
        {"budget": 3, "fresh": True, "workers": 1, "memory": 2**30, "time_limit": 90},
        "answered_from memory_limit time_limit",
    ),
    (
        "pancake:5",
        {"engine": "auto", "seen": "packed", "strategy": "bfs", "keep": False},
        "seen strategy keep",
    ),
    ("burnt:3", {"metric": "quarter", "scramble": "f2"}, "metric cost"),
    ("tiles:2x2", {"symmetry": True}, "symmetries"),
]
# These have no visible effect in some of the calls above, so show that their values are read.
BAD_OPTIONS = {"format": "sokoban", "entry": 2, "workers": 0} | dict.fromkeys(
    ("engine", "seen", "strategy", "goal", "scramble"), "nonsense"
)
FILTERS = [
    {},
    {"family": "bridge"},
    {"status": ["paused", "stopped"]},
    {"name": "again"},
    {"tag": "old"},
    {"min_cost": 10},
    {"max_cost": 10},
    {"since": "2999-01-01"},
    {"until": "2000-01-01"},
    {"sort": "id"},
    {"offset": 2},
    {"limit": 2},
]


def _solve_many(puzzle, **options):
    [result] = plywave.solve_many([puzzle], **options)
    if result.error:
        raise plywave.InputError(result.error)
    return result.job


FUNCTIONS = {
    "solve": plywave.solve,
    "explore": plywave.explore,
    "solve_many": _solve_many,
    "submit": plywave.submit,  # last, so that it has stored answers for `fresh` to ignore
}


def observe(cli):
    facts = {
        _call("list_jobs", filters): [job.id for job in plywave.list_jobs(**filters)]
        for filters in FILTERS
    }
    for name, function in FUNCTIONS.items():
        for puzzle, options, effects in OPTIONS:
            job = function(puzzle, **options)
            facts[_call(name, options)] = {key: getattr(job, key) for key in effects.split()}
        for option, value in BAD_OPTIONS.items():
            facts[_call(name, {option: value})] = _outcome(function, **{option: value})
    for name, options in [("explore", {}), ("submit", {}), ("solve_many", {"explore": True})]:
        job = FUNCTIONS[name]("pancake:3", keep=True, **options)
        facts[_call(name, options | {"keep": True})] = {"mode": job.mode, "keep": job.keep}
    return facts


def _outcome(function, **options):
    try:
        function("1 2 3\n4 0 5\n", **options)
    except plywave.InputError:
        return "InputError"
    return "accepted"


def _call(name, keywords):
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in keywords.items())})"
