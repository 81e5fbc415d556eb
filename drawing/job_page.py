"""A job as one HTML file, which needs no plywave and loads nothing."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import NamedTuple

from plywave.drawing import svg
from plywave.drawing.animation import Animation

_FILES = files("plywave.drawing")
_CONTROLS = """<div id="controls" hidden>
<button id="play">Play</button>
<button id="back" aria-label="One move back">&lsaquo;</button>
<button id="forward" aria-label="One move on">&rsaquo;</button>
<input id="slider" type="range" max="{last}" value="0" aria-label="Move" autocomplete="off">
<output id="counter"></output>
</div>"""


class Exhibit(NamedTuple):
    """The board on a job's page.

    It can be stepped through if its animation has a frame after each of the moves.
    """

    heading: str
    animation: Animation
    moves: Sequence[str] = ()
    remark: str = ""


class Rules(NamedTuple):
    text: str
    key_to_moves: str
    goals: Sequence[Animation]  # those that the board itself does not show


def render(
    title: str,
    figures: Mapping[str, str],
    note: str,
    exhibit: Exhibit | None,
    rules: Rules | None,
    chart: bytes,
    chart_title: str,
) -> str:
    """The page's HTML. `chart` is the content of an SVG file."""
    style, script = (_FILES.joinpath(f"job_page.{end}").read_text("utf-8") for end in ("css", "js"))
    # Firefox takes an SVG's animation of opacity for an inline style.
    policy = (
        "default-src 'none'; img-src data:; "
        f"style-src 'unsafe-inline'; script-src '{_checksum(script)}'"
    )
    cards = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>"
        for label, value in figures.items()
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>{style}</style>
<main>
<h1>{escape(title)}</h1>
<dl>{cards}</dl>
<p>{escape(note)}</p>
{_section(exhibit) if exhibit else ""}
{_rules(rules) if rules else ""}
<section>
<h2>{escape(chart_title)}</h2>
{_image("A chart of the levels", chart)}
</section>
<p>Made with plywave.</p>
</main>
<script type="module">{script}</script>
</html>
"""


def _section(exhibit: Exhibit) -> str:
    heading, animation, moves, remark = exhibit
    if len(animation.frames) > 1:
        moments = json.dumps([round(second, 2) for second in svg.moments(animation)])
        buttons = "".join(f"<button>{escape(move)}</button>" for move in moves)
        below = _CONTROLS.format(last=len(moves))
        below += f'<div id="moves" data-moments="{moments}">{buttons}</div>'
    else:
        below = f'<p id="written">{escape(" ".join(moves))}</p>'
    return f"""<section>
<h2>{escape(heading)}</h2>
{svg.render(animation)}<p>{escape(remark)}</p>
{below}
</section>"""


def _rules(rules: Rules) -> str:
    goals = "".join(
        f"<figure><figcaption>{'or' if number else 'Goal'}</figcaption>"
        f"{_image('The goal', svg.render(goal).encode())}</figure>"
        for number, goal in enumerate(rules.goals)
    )
    return f"""<section id="rules">
<h2>The rules</h2>
<p>{escape(rules.text)}</p>{goals}
<p>{escape(rules.key_to_moves)}</p>
</section>"""


def _image(about: str, svg_file: bytes) -> str:
    return f'<img alt="{about}" src="data:image/svg+xml;base64,{b64encode(svg_file).decode()}">'


def _checksum(text: str) -> str:
    """A script's checksum, in the form by which a Content-Security-Policy allows it."""
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
