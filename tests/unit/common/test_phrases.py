"""A phrase reads as the command line says it, and keeps what it mentions for other interfaces."""

import ast
import json
import pickle
import re
from pathlib import Path

import pytest

import plywave
from plywave.common.job_spec import JobSpec, Reading
from plywave.common.options import options_of
from plywave.common.phrases import Phrase, first_mentioned, option_named, parts_of, phrase_of

ROOT = Path(__file__).parents[3]


def test_a_phrase_within_a_phrase_keeps_its_mentions_through_json_and_pickle():
    phrase = Phrase("job 3: ", Phrase("give a higher ", option_named("max_states")))
    for copy in (Phrase(*json.loads(json.dumps(phrase.parts))), pickle.loads(pickle.dumps(phrase))):
        assert copy == "job 3: give a higher --max-states"
        assert first_mentioned(copy, "option") == "max_states"


def test_a_users_text_mentions_nothing():
    assert parts_of(Phrase("a puzzle named --keep")) == ["a puzzle named --keep"]


def test_a_readers_error_has_its_place_and_its_options():
    with pytest.raises(plywave.InputError, match="--second goal or --second puzzle") as raised:
        plywave.solve("1 2 3\n0 8 4\n7 6 5\n\n1 2 3\n8 4 0\n7 6 5\n")
    phrase = phrase_of(raised.value)
    assert first_mentioned(phrase, "place")["line"] == 5
    assert first_mentioned(phrase, "option") == "second"
    assert type(str(raised.value)) is str  # msgspec encodes no subclass of it


def test_no_reader_or_family_spells_out_a_flag():
    """The dashboard would show it as it is. `option_named` mentions an option for all."""
    flags = "|".join(map(option_named, options_of(Reading) | options_of(JobSpec)))
    spelt = []
    for file in [*ROOT.glob("formats/**/*.py"), *ROOT.glob("puzzles/families/**/*.py")]:
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = {node for node in nodes if isinstance(node, ast.Constant)} - docstrings
        spelt += [(file, one.lineno) for one in texts if re.search(flags, str(one.value))]
    assert spelt == []
