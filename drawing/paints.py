"""The colours and sizes that SVG and GIF pictures share."""

from plywave.puzzles.model import scenes
from plywave.puzzles.model.scenes import Look

BACKGROUND, INK, FAINT_INK = "#ffffff", "#16202e", "#66748a"
THEMED = {
    scenes.FLOOR: "#e9edf3",
    scenes.WALL: "#56637a",
    scenes.TARGET: "#fbdfe1",
    scenes.WATER: "#cfe6fb",
}
SECONDS_A_MOVE = 0.4
_PIXELS = 480


def fill(look: Look) -> str:
    return THEMED.get(look.paint, look.paint)


def ink(look: Look) -> str:
    if look.is_dark:
        return BACKGROUND
    return FAINT_INK if look.paint in THEMED else INK


def text_size(look: Look) -> float:
    box = look.boxes[0]
    return min(0.42, 0.72 * box.height, 1.5 * box.width / max(1, len(look.text)))


def scale(width: float, height: float) -> float:
    """The pixels to a square, for a board of this many squares."""
    return min(72, _PIXELS / max(width, height) * (1.5 if width > 2 * height else 1))
