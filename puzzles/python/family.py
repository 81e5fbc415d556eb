"""A puzzle in Python. Planning a job needs only its definition; its plug-in loads on first use."""

import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from plywave.common.wording import on_one_line
from plywave.puzzles.errors import ChangedRulesError, PuzzleError
from plywave.puzzles.model.bounds import Allowance, Bound, HasBound
from plywave.puzzles.model.briefings import Briefing, illustrated
from plywave.puzzles.model.claims import MakesClaims
from plywave.puzzles.model.gestures import MOST_MOVES, Gesture, gestures_to_places
from plywave.puzzles.model.goals import MAX_GOALS, ListsGoals
from plywave.puzzles.model.kernels import Numbers, Words
from plywave.puzzles.model.levels import HasLevel, Level, StandIn
from plywave.puzzles.model.move_notation import MoveNotation
from plywave.puzzles.model.packing import State
from plywave.puzzles.model.plugins import Handover, HasPlugin
from plywave.puzzles.model.puzzle import Cell, Picture
from plywave.puzzles.model.rules import Move
from plywave.puzzles.model.scenes import Scene, grid_scene
from plywave.puzzles.model.symmetries import HasCanonicalForm
from plywave.puzzles.python import copies, functions, handover, literals, loading, looks, values
from plywave.puzzles.python.behaviour import Behaviour
from plywave.puzzles.python.checks import PluginChecks
from plywave.puzzles.python.code import Origin, PluginCode, abridged
from plywave.puzzles.python.codec import UnfitError
from plywave.puzzles.python.compiled_kernel import CompiledKernel
from plywave.puzzles.python.definition import definition_of, sized_name
from plywave.puzzles.python.file_contents import Sizes
from plywave.puzzles.python.numbering import Numbered, NumberedKernel
from plywave.puzzles.python.own_kernel import OwnKernel
from plywave.puzzles.python.plain_kernel import PlainKernel
from plywave.puzzles.python.position_files import Footer, footer_of, with_footer
from plywave.puzzles.python.rules import PlainRules
from plywave.puzzles.python.rules_files import RulesFile
from plywave.puzzles.syntax.document import Document

_FIELDS = ("plugin", "version", "words", "max_moves", "weighted", "reversible", "effort", "unit")


class PythonPuzzle(
    HasLevel,
    ListsGoals[Any],
    HasBound,
    HasCanonicalForm,
    MoveNotation,
    MakesClaims,
    HasPlugin,
):
    kind = "python"
    keys = ()
    has_free_names = True
    is_self_contained = False
    file_suffix: ClassVar[str] = "py"
    ways_to_claim: ClassVar = {
        "reversible": "set reversible",
        "bound": "define lower_bound(state)",
        "goals": "define goal_states()",
        "symmetry": "define canonical(state)",
    }
    plugin: str
    sizes: Sizes  # for a family
    offers: list[str]  # the optional functions that a plan must know of
    edition: loading.Edition
    installed_path = staticmethod(loading.installed)
    rules_files = RulesFile

    @classmethod
    def read(cls, document: Document) -> Self:
        raise document.error("kind", "a puzzle in Python is a file whose name ends in .py")

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> Self:
        puzzle = cls()
        vars(puzzle).update({key: definition[key] for key in ("name", *_FIELDS)})
        puzzle.budget, puzzle.offers = definition.get("budget"), definition.get("offers", [])
        puzzle.file = definition.get("file", f"{puzzle.plugin}.py")
        puzzle.sizes = tuple(map(int, definition.get("sizes", ())))
        given = (definition.get(key, {}) for key in ("files", "values"))
        files, own_values = (msgspec.convert(checksums, dict[str, str]) for checksums in given)
        behaviour = msgspec.convert(definition.get("behaviour"), Behaviour | None)
        copy = str(definition.get("copy", puzzle.version))
        text, label = definition.get("level"), definition.get("level_label")
        puzzle.level = level = None if text is None else Level(str(text), str(label))
        puzzle.edition = loading.Edition(
            puzzle.plugin, puzzle.version, puzzle.sizes, files, own_values, behaviour, copy, level
        )
        puzzle.default_strategy, puzzle.is_pinned = definition.get("strategy"), bool(own_values)
        puzzle.bound_name = "its lower_bound" if "lower_bound" in puzzle.offers else None
        puzzle.promises_few_goals = "goal_states" in puzzle.offers
        puzzle.has_canonical_form = "canonical" in puzzle.offers
        return puzzle

    @classmethod
    def from_file(cls, path: Path, name: str | None, sizes: Sizes) -> Self | Document:
        """Run the file. It may give the keys of a built-in family, in place of functions."""
        found = loading.from_file(path, name, sizes)
        if isinstance(found, PluginCode):
            return cls._from_code(found, sizes)
        keys = {"name": sized_name(name or loading.plain_name(path), sizes), **found}
        return Document.from_python(keys, sized_name(path.name, sizes))

    @classmethod
    def from_level(cls, origin: Origin, name: str | None) -> Self | Document:
        """What the rules make of the level in `origin`. With no name, they may give it one."""
        named, found = {"name": name} if name else {}, loading.load(origin)
        if not isinstance(found, PluginCode):
            return Document.from_python({**found, **named}, (origin.level or origin).label)
        found.names |= named
        return cls._from_code(found, ())

    def with_level(self, text: str, name: str | None = None) -> Self:
        origin = self.code.origin._replace(level=Level(text, name or "the level"))
        if isinstance(found := self.from_level(origin, name), Document):
            raise origin.error("level gave a family's keys, but for another level functions")
        return found

    def stand_in(self, most_states: int, seconds: float) -> StandIn:
        kernel = NumberedKernel(self.rules, self.start, most_states, seconds)
        numbered = Numbered(self.rules, kernel, self.max_moves)
        numbered.reversible = self.reversible
        return numbered

    def setting(self, name: str) -> Any:
        return self.code.names.get(name)

    @classmethod
    def from_functions(cls, puzzle: functions.Puzzle) -> Self:
        made = cls._from_code(loading.from_functions(puzzle), ())
        loading.keep_functions(puzzle, made.code, made.edition)
        return made

    @classmethod
    def _from_code(cls, code: PluginCode, sizes: Sizes) -> Self:
        puzzle = cls.from_definition(definition_of(code, sizes))
        looks.check_settings(code)
        puzzle.code = code
        puzzle._claim_new_files()
        return puzzle

    def _claim_new_files(self) -> None:
        """Make each file that the plug-in has read so far a part of the puzzle's definition."""
        files, copy = self.code.files.checksums(), copies.folder_name(self.code)
        self.edition = self.edition._replace(files=files, copy=copy)
        if self.file:
            loading.remember(self.edition, self.code)

    @property
    def copy_name(self) -> str:
        return self.edition.copy

    def keep_copy(self, folder: Path) -> None:
        self._claim_new_files()
        copies.keep(self.code, self.edition, folder)

    def load_copy(self, folder: Path) -> Path | None:
        if copy := copies.kept(self.edition, folder):
            loading.find(self.edition, copy)
        return copy

    @contextmanager
    def handed_over(self, copy: Path | None) -> Iterator[Handover]:
        self.require_unchanged()
        with handover.searching(self.code) as code:
            setup = handover.setup_for(code, self.edition, copy)
            yield Handover(setup, handover.is_tied(code, self.edition))

    def checks(self) -> PluginChecks:
        return PluginChecks(self, self.rules, self.kernel, self.goals)

    @cached_property
    def code(self) -> PluginCode:
        if not loading.behaves_as(self.edition, code := loading.find(self.edition)):
            name = values.first_difference(code.values_now(), self.edition.values)
            raise ChangedRulesError.of_value(name) if name else ChangedRulesError.of_moves()
        return code

    @cached_property
    def rules(self) -> PlainRules:
        return PlainRules(self.code, self.words, self.weighted)

    @cached_property
    def start(self) -> Any:
        return self.rules.form.plain(self.code.names["start"])

    def require_unchanged(self) -> None:
        if name := values.first_difference(self.code.values, self.edition.values):
            raise ChangedRulesError.of_value(name)

    def new_files(self) -> dict[str, str]:
        self.code.files.check()
        read = self.code.files.checksums()
        return {name: read[name] for name in read.keys() - self.edition.files.keys()}

    def contradiction(self, problem: str, *states: State) -> PuzzleError:
        return self.code.error(problem.format(*(abridged(self.decode(one)) for one in states)))

    def fields(self) -> dict[str, Any]:
        label = {"level_label": self.level.label} if self.level else {}
        return (
            self.identity()
            | label
            | {
                "file": self.file,
                "copy": self.edition.copy,
                "strategy": self.default_strategy,
            }
        )

    def identity(self) -> dict[str, Any]:
        sizes = {"sizes": list(self.sizes)} if self.sizes else {}
        level = {"level": self.level.text} if self.level else {}
        rules = {"files": self.edition.files, "values": self.edition.values}
        rules = {key: dict(sorted(checksums.items())) for key, checksums in rules.items()}
        behaviour = {"behaviour": self.edition.behaviour and list(self.edition.behaviour)}
        own = {key: getattr(self, key) for key in (*_FIELDS, "offers")}
        return own | sizes | level | rules | behaviour

    def moves(self, position: Any) -> Iterator[Move[Any]]:
        """The moves, sorted, since the order of a set differs from process to process."""
        moves = (
            Move(on_one_line(self.code.move_name(label)), cost, after)
            for label, after, cost in self.rules.moves(position)
        )
        return iter(sorted(moves, key=lambda m: (m.name, m.cost, self.encode(m.position))))

    def is_goal(self, position: Any) -> bool:
        return self.rules.is_goal(position)

    def encode(self, position: Any) -> State:
        return struct.unpack(f">{self.words}Q", self.rules.form.padded(position, self.words))

    def decode(self, state: State) -> Any:
        [position] = self.rules.form.positions(np.array([state], np.uint64))
        return position

    def goals(self) -> Iterator[Any] | None:
        if "goal_states" not in self.offers:
            return None
        self.code.files.activate()
        with self.code.origin.explaining_errors():
            listed = list(islice(self.code.names["goal_states"](), MAX_GOALS + 1))
        for state in (listed := list(map(self.rules.form.plain, listed))):
            if not self.is_goal(state):
                raise self.code.error(f"goal_states gave {abridged(state)}, which is no goal")
        return iter(listed)

    def bound(self, allowance: Allowance) -> Bound:
        return _PluginBound(self.kernel())

    def canonicaliser(self) -> Callable[[Words], Words]:
        return self.kernel().canonical

    def file_starting_at(self, position: Any) -> str:
        origin, files = self.code.origin, dict(self.edition.files)
        if origin.path is None:  # its functions are in no file
            return f"start = {literals.written(position)}\n"
        drawing = looks.lines_of(self.code, position) if self.code.has("draw") else []
        own = footer_of(origin.source, origin.label)
        footer = Footer(
            literals.written(position),
            list(self.sizes) or own.sizes,
            level=self.level.text if self.level else own.level,
            state_bytes=None if self.rules.form.has_fixed_width else 8 * self.words,
            weighted=self.weighted,
            files=files,
            folder=str(Path(origin.path).parent) if files else None,
        )
        return with_footer(origin.source, footer, drawing)

    def literal(self, position: Any) -> str:
        return literals.written(position)

    def position_in(self, given: Document) -> tuple[Self, Any]:
        form, text = self.rules.form, given.values["board"]
        text = footer_of(text, given.origin).state or text
        try:
            position = literals.read(text, self.code.names, form.codec)
        except UnfitError as error:
            example = literals.written(self.start)[:200]
            raise given.error("", f"{error}; write a state as in Python, like {example}") from None
        return self, None if len(form.bytes_of(position)) > 8 * self.words else position

    def draw(self, position: Any) -> Picture:
        return [[Cell(line)] for line in looks.lines_of(self.code, position)]

    def scene(self, position: Any) -> Scene:
        if board := looks.of(self.rules).board:
            return board.scene(looks.lines_of(self.code, position))
        return grid_scene(self.draw(position))

    def gestures(self, position: Any) -> Iterator[Gesture]:
        yield from gestures_to_places(self, position)
        if board := looks.of(self.rules).board:
            before = looks.lines_of(self.code, position)
            for move in islice(self.moves(position), MOST_MOVES):
                if tap := board.tap(move.name, before, looks.lines_of(self.code, move.position)):
                    yield tap

    def move_keys(self) -> Mapping[str, str]:
        return looks.of(self.rules).keys

    def briefing(self) -> Briefing:
        return illustrated(self, looks.rules_in_words(self.code) or "Reach the goal.")

    def kernel(self) -> PlainKernel:
        return self._kernel

    @cached_property
    def _kernel(self) -> PlainKernel:
        if self.code.is_compiled:
            return CompiledKernel(self.rules, self.max_moves)
        return (OwnKernel if self.code.has("encode") else PlainKernel)(self.rules)


class _PluginBound(Bound):
    def __init__(self, kernel: PlainKernel) -> None:
        self._kernel = kernel

    def __call__(self, states: Words) -> Numbers:
        return self._kernel.lower_bounds(states)
