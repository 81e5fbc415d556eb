"""A reader sees a job whole or not at all, at whichever of its reads the job is deleted."""

import json
from itertools import count

import pytest

import plywave
from plywave.db.database import Database
from plywave.db.jobs import Jobs

from support import known
from support.harness import assert_matches_reference, database
from support.web_server import refused, serving

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture
def doomed_jobs(monkeypatch):
    """Yields a job that goes at its first read, then one that goes at its second, and so on."""
    read, fuse = Database.read, []

    def read_or_delete(self, query, **parameters):
        if fuse and parameters.get("job") == fuse[0] and (job_id := fuse.pop()) and not fuse:
            Jobs(database()).delete(job_id)
        return read(self, query, **parameters)

    def jobs():
        for reads in count(1):
            job = plywave.solve("zurg", fresh=True)
            fuse[:] = [job.id] * reads
            yield job
            if fuse:  # it has outlived every read
                assert reads > 3
                return

    monkeypatch.setattr(Database, "read", read_or_delete)
    return jobs()


def assert_whole(job):
    assert sum(level["states"] for level in job["levels"]) == job["states"]
    assert job["solution"]["cost"] == job["cost"]


def test_a_list_leaves_it_out(cli, doomed_jobs):
    plywave.solve("jugs")
    for _ in doomed_jobs:
        status, out, _ = cli("jobs", "--json")
        assert (status, json.loads(out)[-1]["kind"]) == (0, "jugs")
        for job in json.loads(out):
            assert_whole(job)


@pytest.mark.parametrize("path", ["/api/jobs", "/api/jobs/{}"])
def test_the_server_reports_no_damage(doomed_jobs, path):
    with serving() as web:
        for doomed in doomed_jobs:
            reply = web.get(path.format(doomed.id))
            if path == "/api/jobs" or reply.is_success:
                assert reply.status_code == 200
                for job in reply.json() if path == "/api/jobs" else [reply.json()]:
                    assert_whole(job)
            else:
                assert refused(reply, 404, f"job {doomed.id}") == "no_such_job"


def test_an_export_leaves_the_good_file_that_was_there(cli, doomed_jobs):
    plywave.solve("zurg").export("zurg.plywave")
    for doomed in doomed_jobs:
        status, _, error = cli("export", doomed.id, "zurg.plywave")
        assert status == 0 or (status, error) == (2, f"plywave: job {doomed.id} was deleted\n")
        assert_matches_reference(plywave.import_job("zurg.plywave"), known.ZURG)
