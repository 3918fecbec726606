import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from tests.support import services
from tests.support.server import Http, Mori

DATABASE = "Postgres" if services.ON_POSTGRES else "SQLite"
_random = random.Random(1)
VOCABULARY = [
    "".join(_random.choices("abcdefghilmnoprstu", k=_random.randint(3, 9))) for _ in range(20_000)
]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


def words(size):
    """About `size` bytes of words, as unevenly frequent as a language's."""
    return " ".join(_random.choices(VOCABULARY, cum_weights=_ZIPF, k=size // 7))


@contextmanager
def running(environment=None, **settings):
    with tempfile.TemporaryDirectory() as home:
        server = Mori(home, **settings)
        server.environment |= environment or {}
        with server:
            yield server


@contextmanager
def in_process():
    """Django, on an empty store, with the embedding model loaded."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    import django

    django.setup()
    from django.conf import settings

    from memories.search.embeddings import embedder
    from mori.store.opening import open_store

    open_store()
    settings.MORI_EMBEDDINGS = True
    assert embedder.is_ready(wait=300), embedder.status()
    yield


def wait_for_embeddings(agent):
    services.eventually(lambda: "meaning" in agent.get("/api/status")["search"], 300)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, times=30):
    work()
    return statistics.median(seconds(work) for _ in range(times))


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mib(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def send_all(agent, batches, senders=2):
    def send(batch):
        assert Http(agent.url, agent.key).capture(*batch)["accepted"] == len(batch)

    with ThreadPoolExecutor(senders) as pool:
        list(pool.map(send, batches))
