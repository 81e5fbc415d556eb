"""What a release's manual showed is still there, unless breaks.toml lists it.

record.py says how to add a release.
"""

import pytest
from surface import facts, homes, manual
from surface.parts import PARTS

RECORDS = [path for release in facts.releases() for path in sorted(release.glob("*.json"))]


def test_every_part_is_recorded():
    assert {path.stem for path in RECORDS} == PARTS.keys()


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_nothing_is_removed_or_changed(record, cli, home):
    homes.restore(record.parent, home)
    given_up = [key for one in facts.BREAKS.get(record.parent.name, []) for key in one["facts"]]
    problems = facts.broken(facts.read(record), PARTS[record.stem](cli), given_up)
    assert not problems, "\n".join([*problems, "If that is meant, list it in breaks.toml."])


def test_each_break_is_of_recorded_facts_and_has_its_upgrade_step():
    for release, breaks in facts.BREAKS.items():
        keys = [key for path in RECORDS if path.parent.name == release for key in facts.read(path)]
        for one in breaks:
            assert one["changelog"] in (manual.ROOT / "CHANGELOG.md").read_text()
            for pattern in one["facts"]:
                assert any(facts.matches(key, pattern) for key in keys), pattern
