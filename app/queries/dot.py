"""Graphs in Graphviz's DOT language."""

from collections.abc import Iterable, Iterator

from plywave.common.errors import InputError
from plywave.queries.solutions import Board
from plywave.queries.walker import Walker


def render(walker: Walker, most_positions: int) -> str:
    stored, queue = walker.stored, list(walker.roots)
    numbers = {root[1:3]: number for number, root in enumerate(queue)}
    lines = [
        f'digraph "{_escaped(stored.record.name)}" {{',
        '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=monospace];',
    ]
    for number, here in enumerate(queue):
        if len(queue) > most_positions:
            raise InputError(
                f"the graph has more than {most_positions:,} positions; raise the limit"
            )
        rows = "".join(
            f"{_escaped(row)}\\l" for row in Board(stored.playable, here.move.position).rows
        )
        fill = "white" if here.remaining else "palegreen"
        if number < len(walker.roots):
            fill = "lightblue"
        lines.append(f'  n{number} [label="{rows}", fillcolor={fill}];')
        for branch in walker.branches(here):
            if (target := numbers.setdefault(branch[1:3], len(queue))) == len(queue):
                queue.append(branch)
            lines.append(f'  n{number} -> n{target} [label="{_escaped(branch.move.name)}"];')
    return "\n".join([*lines, "}\n"])


def lines_of_edges(edges: Iterable[tuple[str, str, str, object]]) -> Iterator[str]:
    """The lines of a DOT graph of these edges.

    Its nodes are named by their positions, so no table of them is needed.
    """
    yield "digraph {\n"
    for *texts, cost in edges:
        source, move, target = (_escaped(str(text)) for text in texts)
        yield f'  "{source}" -> "{target}" [label="{move}", cost={cost}];\n'
    yield "}\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
