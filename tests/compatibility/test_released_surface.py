"""Whatever a release offered is still there, unchanged. record.py says how to add a release."""

import pytest
from surface import facts, homes
from surface.parts import PARTS

RECORDS = [path for release in facts.releases() for path in sorted(release.glob("*.json"))]


def test_every_part_is_recorded():
    assert {path.stem for path in RECORDS} == PARTS.keys()


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_nothing_is_removed_or_changed(record, cli, home):
    homes.restore(record.parent, home)
    problems = facts.broken(facts.read(record), PARTS[record.stem](cli))
    assert not problems, "\n".join(problems)
