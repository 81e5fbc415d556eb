"""A phrase reads as the command line says it, and keeps what it mentions for other interfaces."""

import json
import pickle

import pytest

import plywave
from plywave.common.phrases import Phrase, first_mentioned, option_named, parts_of, phrase_of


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
