"""Mori's own settings, in a temporary home. MORI_TEST_DATABASE=postgres starts a real Postgres."""

import atexit
import os
import shutil
import tempfile

from tests.support import services

for name in [*os.environ]:
    if name in ("DATABASE_URL", "PORT") or (name[:5] == "MORI_" and name[:10] != "MORI_TEST_"):
        del os.environ[name]

os.environ.update(MORI_HOME=tempfile.mkdtemp(prefix="mori-tests-"), MORI_EMBEDDINGS="false")
atexit.register(shutil.rmtree, os.environ["MORI_HOME"], ignore_errors=True)
if services.ON_POSTGRES:
    os.environ["MORI_DATABASE_URL"] = services.shared_postgres().new_database()

from mori.settings import *  # noqa: E402, F403
from mori.settings import DATABASES, MORI_HOME  # noqa: E402

os.environ.pop("MORI_DATABASE_URL", None)
if not services.ON_POSTGRES:  # A file, so that threads can share it.
    DATABASES["default"]["TEST"] = {"NAME": MORI_HOME / "test.sqlite3"}
MORI_WIKI, MORI_TEAM_REMOTES = False, ["*"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would list every static file.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # Real servers use Argon2.
MORI_MODEL_CACHE = services.MODEL_CACHE
