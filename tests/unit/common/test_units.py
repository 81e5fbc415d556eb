"""Sizes and times as people write them."""

import pytest

from plywave.common.errors import InputError
from plywave.common.progress_wording import cell
from plywave.common.units import check_size, check_time, size_in_words, time_in_words

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("text", "size"),
    [
        *[("4096", 4096), ("5b", 5), ("8G", 8 << 30), (" 1.5 GiB", 3 << 29)],
        *[("512mi", 512 << 20), ("2MB", 2e6), ("8gb", 8e9)],
    ],
)
def test_sizes(text, size):
    assert check_size(text) == size


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90", 90), ("1.5s", 1.5), ("1H 30m", 5400), ("2 days", 172800), ("10 min", 600), (7, 7)],
)
def test_times(text, seconds):
    assert check_time(text) == seconds


@pytest.mark.parametrize("text", ["8 giraffes", "8 Gbit", "1,5G", "1 0G", "8G 1M", "8i", "1e3"])
def test_a_doubtful_size_is_refused(text):
    with pytest.raises(InputError, match="such as 500M"):
        check_size(text)


@pytest.mark.parametrize("text", ["1h30", "1:30", "1,5h", "-1h", "1 month", "1y", "5mm", "1.2.3s"])
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(InputError, match="such as 90s"):
        check_time(text)


def test_sizes_and_times_in_words():
    assert list(map(size_in_words, (0, 300 << 10, 3 << 29))) == ["0 bytes", "300 KiB", "1.5 GiB"]
    assert list(map(time_in_words, (1e-5, 1.5, 133.47, 5400))) == [
        *("1 millisecond", "1.5 seconds"),
        *("2 minutes and 13 seconds", "1 hour and 30 minutes"),
    ]


def test_what_is_shortened_is_rounded():
    assert [time_in_words(seconds) for seconds in (7199, 5431, 86400 + 3599)] == [
        *("2 hours", "1 hour and 31 minutes", "1 day and 1 hour")
    ]
    counts = 40_861_647_040_079_968_000, 10**21 - 1, 10**5000
    assert list(map(cell, counts)) == ["4.09e19", "1.00e21", "1.00e5000"]
