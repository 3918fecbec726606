"""A lease has one owner, and a worker that has lost it can change nothing."""

from contextlib import ExitStack

import pytest
from django.utils import timezone

from ingest.models import Ingestion
from mori_core.jobs.leases import leased
from mori_core.jobs.running import run_job
from tests.ingest.support import NOTES, upload


@pytest.fixture
def job(alice):
    upload(alice, {"a.md": NOTES})
    return Ingestion.objects.all()


def test_a_worker_that_was_paused_neither_renews_nor_releases_its_successors_lease(job):
    with ExitStack() as successor:
        with leased(job) as paused:
            with leased(job) as rival:
                assert rival is None
            job.update(leased_until=timezone.now())
            taken = successor.enter_context(leased(job))
            assert (paused.exists(), taken.exists()) == (False, True)
        assert not job.due().exists()
    assert job.due().exists()


def test_nor_does_it_finish_the_job(job):
    with ExitStack() as successor:

        def pause(_):
            job.update(leased_until=timezone.now())
            successor.enter_context(leased(job))

        run_job(job, pause)
        assert job.get().status == "running"
