"""A scene for a printer without colour: outlines and two greys."""

from collections.abc import Iterator

from plywave.puzzles.model import scenes
from plywave.puzzles.model.scenes import Box, Look, Scene, Sprite

BLACK, DARK, LIGHT, WHITE = "#000000", "#9a9a9a", "#e2e2e2", "#ffffff"
_BACKDROP = {scenes.WALL: "#444444", scenes.RED: BLACK, scenes.WATER: LIGHT}
_PIECE_LINE, _FLOOR_LINE = 0.045, 0.015
_TOLD_BY_SHAPE = 3  # with more colours, pieces that have no text need a number for theirs


def in_black_and_white(scene: Scene) -> Scene:
    """The scene in outlines and greys. All of it is backdrop, which keeps the order of drawing."""
    colours = sorted({one.look.paint for one in scene.pieces if one.name and not one.look.text})
    sprites: list[Sprite] = []
    for sprite in scene.backdrop:
        is_wall = sprite.look.is_dark and not sprite.look.text
        paint = _BACKDROP.get(scenes.WALL if is_wall else sprite.look.paint, WHITE)
        if paint == BLACK and sprite.look.text:  # a red square with a mark, and no rim
            paint = WHITE
        sprites += _outlined(sprite, paint, DARK, _FLOOR_LINE)
    for sprite in scene.pieces:
        look = sprite.look
        if len(colours) > _TOLD_BY_SHAPE and look.paint in colours and not look.text:
            sprite = sprite._replace(look=look._replace(text=str(1 + colours.index(look.paint))))
        sprites += _outlined(
            sprite, DARK if look.paint == scenes.RED else LIGHT, BLACK, _PIECE_LINE
        )
    for _, x, y, look in scene.backdrop:
        if look.paint == scenes.TARGET and not look.text:  # on top, since a piece may cover it
            sprites.append(scenes.disc("", x, y, 0.28, BLACK))
    return Scene(sprites, [])


def _outlined(sprite: Sprite, paint: str, ink: str, line: float) -> Iterator[Sprite]:
    look = sprite.look
    yield sprite._replace(look=Look(look.boxes, ink))
    inner = (
        Box(
            x + line,
            y + line,
            max(0, width - 2 * line),
            max(0, height - 2 * line),
            max(0, radius - line),
        )
        for x, y, width, height, radius in look.boxes
    )
    yield sprite._replace(look=Look(tuple(inner), paint, look.text))
