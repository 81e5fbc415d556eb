"""An animation as SVG, animated without scripts if it has several frames."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from plywave.common.pacing import take_a_step
from plywave.drawing import paints
from plywave.drawing.animation import Animation
from plywave.puzzles.model.scenes import Look, Sprite

_PAUSE = 3  # moves' worth of time, at each end


def render(animation: Animation) -> str:
    left, top, width, height = animation.view
    scale = paints.scale(width, height)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:g} {top:g} {width:g} {height:g}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" text-anchor="middle" '
        'font-family="system-ui, sans-serif" font-weight="600">',
        f'<rect x="{left:g}" y="{top:g}" width="100%" height="100%" fill="{paints.BACKGROUND}"/>',
        *(
            f'<g transform="translate({s.x:g} {s.y:g})">{_shape(s.look)}</g>'
            for s in animation.backdrop
        ),
    ]
    for number in dict.fromkeys(number for frame in animation.frames for number in frame):
        take_a_step()
        track = [frame.get(number) for frame in animation.frames]
        parts += (_piece(look, track) for look in dict.fromkeys(s.look for s in track if s))
    return "\n".join([*parts, "</svg>\n"])


def _shape(look: Look) -> str:
    boxes = "".join(
        f'<rect x="{b.x:g}" y="{b.y:g}" width="{b.width:g}" height="{b.height:g}" '
        f'rx="{b.radius:g}" fill="{paints.fill(look)}"/>'
        for b in look.boxes
    )
    if not look.text:
        return boxes
    # Some renderers round a font's size, so the text is drawn large and scaled down.
    box, size = look.boxes[0], paints.text_size(look)
    place = f"{box.x + box.width / 2:g} {box.y + box.height / 2 + 0.35 * size:g}"
    where = f'transform="translate({place}) scale({size / 100:g})"'
    return (
        f'{boxes}<text {where} font-size="100" fill="{paints.ink(look)}">{escape(look.text)}</text>'
    )


def _piece(look: Look, track: list[Sprite | None]) -> str:
    """One look of a piece, which moves with the piece and is shown while the piece has it."""
    places: list[str] = []
    shown = [str(int(bool(sprite and sprite.look == look))) for sprite in track]
    for sprite in track:
        at = sprite or next(filter(None, track))
        places.append(places[-1] if places and not sprite else f"{at.x:g} {at.y:g}")
    moving = _animation('animateTransform attributeName="transform" type="translate"', places)
    fading = _animation('animate attributeName="opacity"', shown)
    at_first = f'transform="translate({places[0]})" opacity="{shown[0]}"'
    return f"<g {at_first}>{moving}{fading}{_shape(look)}</g>"


def _animation(element: str, values: list[str]) -> str:
    if len(set(values)) == 1:
        return ""
    length = len(values) - 1 + 2 * _PAUSE
    times, kept = zip(*_keys(values, length), strict=True)
    return (
        f'<{element} dur="{length * paints.SECONDS_A_MOVE:g}s" repeatCount="indefinite" '
        f'keyTimes="{";".join(f"{t / length:.6g}" for t in times)}" values="{";".join(kept)}"/>'
    )


def _keys(values: list[str], length: int) -> Iterator[tuple[float, str]]:
    """When each value is reached, and when it is left."""
    frame = 0
    for value, same in groupby(values):
        yield (frame + _PAUSE if frame else 0), value
        frame += len(list(same))
        yield (frame - 0.7 + _PAUSE if frame < len(values) else length), value
