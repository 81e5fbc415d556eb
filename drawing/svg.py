"""An animation as SVG, animated without scripts if it has several frames."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate, groupby

from plywave.common.pacing import take_a_step
from plywave.drawing import paints
from plywave.drawing.animation import Animation
from plywave.puzzles.model.scenes import Frame, Look, Sprite

_PAUSE = 3 * paints.SECONDS_A_MOVE  # at each end
_REST = 0.3 * paints.SECONDS_A_MOVE  # between two moves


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
    times, shots = zip(*_timeline(animation), strict=True)
    for number in dict.fromkeys(number for frame in animation.frames for number in frame):
        take_a_step()
        track = [frame.get(number) for frame in shots]
        parts += (_piece(look, track, times) for look in dict.fromkeys(s.look for s in track if s))
    return "\n".join([*parts, "</svg>\n"])


def moments(animation: Animation) -> list[float]:
    """For each frame, the second in the middle of its rest, when no piece is on its way."""
    passages, moves = animation.passages, range(1, len(animation.frames))
    lengths = (paints.SECONDS_A_MOVE * (passages[n].time if n in passages else 1) for n in moves)
    return list(accumulate(lengths, initial=_PAUSE))


def _timeline(animation: Animation) -> Iterator[tuple[float, Frame]]:
    """Where the pieces are at certain seconds. Between two of those they go straight."""
    frames, rests = animation.frames, moments(animation)
    yield 0, frames[0]
    for index, frame in enumerate(frames[1:], 1):
        begins, ends = rests[index - 1] + _REST / 2, rests[index] - _REST / 2
        shots = [frames[index - 1], *animation.on_the_way_to(index), frame]
        for leg, shot in enumerate(shots):
            yield begins + (ends - begins) * leg / (len(shots) - 1), shot
    yield rests[-1] + _PAUSE, frames[-1]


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


def _piece(look: Look, track: list[Sprite | None], times: Sequence[float]) -> str:
    """One look of a piece, which moves with the piece and is shown while the piece has it."""
    places: list[str] = []
    shown = [str(int(bool(sprite and sprite.look == look))) for sprite in track]
    for sprite in track:
        at = sprite or next(filter(None, track))
        places.append(places[-1] if places and not sprite else f"{at.x:g} {at.y:g}")
    translation = 'animateTransform attributeName="transform" type="translate"'
    moving = _animation(translation, places, times)
    fading = _animation('animate attributeName="opacity"', shown, times)
    at_first = f'transform="translate({places[0]})" opacity="{shown[0]}"'
    return f"<g {at_first}>{moving}{fading}{_shape(look)}</g>"


def _animation(element: str, values: list[str], times: Sequence[float]) -> str:
    if len(set(values)) == 1:
        return ""
    keys, length = list(_keys(values)), times[-1]
    return (
        f'<{element} dur="{length:.2f}s" repeatCount="indefinite" '
        f'keyTimes="{";".join(f"{times[key] / length:.7g}" for key in keys)}" '
        f'values="{";".join(values[key] for key in keys)}"/>'
    )


def _keys(values: list[str]) -> Iterator[int]:
    """The indexes at which each value is reached, and at which it is left."""
    for _, same in groupby(range(len(values)), values.__getitem__):
        first, *others = same
        yield from (first, *others[-1:])
