"""Record a release's public surface, once, with that release installed:

    RELEASE=$(git rev-parse --short HEAD) python -m pytest tests/compatibility/record.py

It runs under pytest for the fixtures, but only when named. Read what it wrote before you commit it,
since it records a refusal as readily as a success. Never record a release again, or edit its
files: they are what users were promised. Then delete the JSON files of the release before, but for
views.json, which is stored data, and its entries in breaks.toml.
"""

import os

from surface import facts, homes, manual
from surface.parts import PARTS


def test_record(cli, home, tmp_path, monkeypatch):
    release = facts.RELEASES / os.environ["RELEASE"]
    release.mkdir(parents=True)
    homes.make_jobs()
    homes.save(home, release)

    def use_a_copy(name):
        homes.restore(release, tmp_path / name / "home")
        monkeypatch.setenv("PLYWAVE_HOME", str(tmp_path / name / "home"))
        monkeypatch.chdir(tmp_path / name)

    for name, observe in PARTS.items():
        use_a_copy(name)
        facts.write(release / f"{name}.json", manual.shown(observe(cli)))
