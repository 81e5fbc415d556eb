"""The names that people give to the start and the goal of a tile puzzle."""

import re

_ROLES = {
    "goal": "goal|target|final|end|solved|desired|finish",
    "start": "start|starting|initial|init|begin|input|puzzle|board|tiles|grid|state",
}
# As in "Goal state:", start_board and int goal[3][3].
_LABELS = {
    role: re.compile(
        rf"\W*((the|const|let|var|int)[\s\[\]]+)*({words})"
        r"[\s_]*(state|position|board|node|config[a-z]*)?[\W\d]*",
        re.IGNORECASE,
    )
    for role, words in _ROLES.items()
}


def role_of(label: str) -> str | None:
    """Whether a label or a heading means "start" or "goal"."""
    return next((role for role, form in _LABELS.items() if form.fullmatch(label[:100])), None)
