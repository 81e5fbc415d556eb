"""Kernels are compiled once, and then loaded without Numba."""

import subprocess
import sys

import numpy as np
import pytest

import plywave
from plywave.native import bits, cache, loader
from plywave.native.cache_key import cache_key
from plywave.native.kernel import kernel
from plywave.puzzles.model import pattern_cache
from plywave.store.ops import kernels

SHIFTS = np.array([0])
SCRIPT = """
import sys
import numpy as np
from plywave.native.kernel import helper, kernel

@helper
def scaled(word):
    return word * {factor}

@kernel("i8[:]")
def total(words) -> int:
    return scaled(words[0]) + scaled(words[1])

print(total(np.array([3, 4])), "numba" in sys.modules)
"""


def test_the_cache_is_used_unless_it_is_stale_or_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run(factor):
        (tmp_path / "script.py").write_text(SCRIPT.format(factor=factor))
        return subprocess.check_output([sys.executable, "script.py"], text=True).strip()

    assert [run(2), run(2)] == ["14 True", "14 False"]
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    assert [run(2), run(2), run(3)] == ["14 True", "14 False", "21 True"]


@pytest.mark.quick
def test_the_instructions_do_what_their_plain_forms_say(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def use_them(data, out) -> None:
        word = bits.load_word(data, 3)
        out[0], out[1] = bits.bit_count(word), bits.bit_length(word)
        out[2] = bits.trailing_zeros(word)
        bits.store_word(data, 1, word)

    compiled = kernel("u1[:], i8[:]")(use_them)
    for word in (1, 0x0120_0000_0300, 2**63, 2**64 - 1):
        results = []
        for function in (use_them, compiled):
            data = np.frombuffer(bytearray(b"abc" + word.to_bytes(8, "little")), np.uint8)
            function(data, out := np.zeros(3, np.int64))
            results.append((data.tolist(), out.tolist()))
        assert results[0] == results[1]


def test_code_that_needs_numba_runs_but_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    @kernel("i8")
    def positive(number) -> int:
        if number < 0:
            raise ValueError
        return number + 1

    assert positive(4) == 5
    assert loader._linked[positive.function][1].native_name
    assert not (tmp_path / "cache").exists()


@pytest.mark.quick
@pytest.mark.parametrize(
    "wrong", [np.zeros((4, 1), np.int32), np.zeros(4, np.uint64), np.zeros((4, 2), np.uint64)[::2]]
)
def test_an_array_of_another_layout_is_refused(wrong):
    with pytest.raises(TypeError, match="contiguous 2-D array of uint64"):
        kernels.drop_repeats(wrong)


def test_the_key_covers_what_a_kernel_takes_from_outside(tmp_path, monkeypatch):
    def adding(amount):
        @kernel("i8")
        def add(number) -> int:
            return number + amount + SHIFTS[0]

        return add

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert [adding(1)(10), adding(2)(10)] == [11, 12]
    monkeypatch.setitem(globals(), "SHIFTS", np.array([100]))
    assert [adding(2)(10), adding(2)(10)] == [112, 112]
    assert len(list(tmp_path.glob("*.kernel"))) == 3


def test_the_key_covers_numbas_version(tmp_path):
    script = (
        "from plywave.native import bits; from plywave.native.cache_key import cache_key; "
        "print(cache_key(bits.bit_count, [], None))"
    )

    def key():
        return subprocess.check_output([sys.executable, "-c", script])

    before = key()
    (tmp_path / "numba").mkdir()
    for name in ("__init__.py", "_version.py"):
        (tmp_path / "numba" / name).write_text("version = '99'")
    assert before.strip().decode() == cache_key(bits.bit_count, [], None)
    assert key() != before


def test_pattern_databases_go_to_the_users_cache_where_gc_frees_them(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(cache, "user_cache_path", lambda *_: tmp_path / "cache")
    monkeypatch.setattr(pattern_cache, "_loaded", {})
    assert plywave.solve("1 2\n3 4\n0 5\n", strategy="bounded").cost == 1
    [path] = cache.made_for_puzzles()
    size = path.stat().st_size
    assert path.parent == tmp_path / "cache"
    assert (plywave.gc().files, cache.made_for_puzzles()) == (size, [])
