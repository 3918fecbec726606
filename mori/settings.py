"""Django's settings, worked out from Mori's own (see `config.py`)."""

import os
import secrets
import socket
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from mori.config import names_in_environment, read_settings
from mori_common import VERSION
from mori_common.errors import ClientError
from mori_common.home import create_once, home_path, make_private_folder

django_stubs_ext.monkeypatch()

MORI = read_settings()
MORI_HOME = Path(home_path())
MORI["MORI_MODEL_CACHE"] = MORI["MORI_MODEL_CACHE"] or MORI_HOME / "models"
MORI["MORI_WIKI_DIR"] = MORI["MORI_WIKI_DIR"] or MORI_HOME / "wiki"
MORI["MORI_MODEL"] = MORI["MORI_MODEL"] or MORI["MORI_DREAM_MODEL"] or MORI["MORI_AGENT"]
globals().update(MORI)
FROM_ENVIRONMENT = names_in_environment()
make_private_folder(str(MORI_HOME))

_PACKAGE = Path(__file__).resolve().parent
# A wheel has them inside the package, and a checkout beside it.
_ASSETS = _PACKAGE / "_assets" if (_PACKAGE / "_assets").is_dir() else _PACKAGE.parent
_PUBLIC = urlsplit(MORI["MORI_INSTANCE_URL"])
_ON_LOOPBACK = MORI["MORI_HOST"] in ("localhost", "::1") or MORI["MORI_HOST"].startswith("127.")

DEBUG = MORI["MORI_DEBUG"]
SECRET_KEY = MORI["MORI_SECRET_KEY"] or create_once("secret-key", secrets.token_urlsafe(50))
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", MORI["MORI_HOST"], *MORI["MORI_ALLOWED_HOSTS"]]
ALLOWED_HOSTS += [_PUBLIC.hostname] if _PUBLIC.hostname else []
ALLOWED_HOSTS += [] if _ON_LOOPBACK or MORI["MORI_ALLOWED_HOSTS"] else ["*"]
CSRF_TRUSTED_ORIGINS = [f"{_PUBLIC.scheme}://{_PUBLIC.netloc}"] if _PUBLIC.netloc else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _PUBLIC.scheme == "https"
SECURE_HSTS_SECONDS = 86_400 * 180 if SESSION_COOKIE_SECURE else 0
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "mori_session", "mori_csrf"  # Cookies ignore the port.
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

APPS = ["memories", "governance", "ingest", "dreaming", "handoffs", "teamwork", "briefs"]
INSTALLED_APPS = [
    "mori.apps.MoriConfig",
    "mori.apps.MoriAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "simple_history",
    "mori_core",
    *APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "mori.web.middleware.PageMiddleware",
    "governance.access.reauthentication.HeldFormMiddleware",
    "mori.web.chosen_project.ChosenProjectMiddleware",
]
CSRF_FAILURE_VIEW = "mori.web.errors.form_expired"
ROOT_URLCONF = "mori.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["memories.templatetags.text", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "mori.web.navigation.navigation",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # So there is no collectstatic step.
WHITENOISE_AUTOREFRESH = DEBUG
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# What a lower layer needs from a higher one, which it may not import.
ACTOR_FINDER = "governance.access.authentication.find_actor"
INGESTION_PREVIEWER = "dreaming.documents.previewing.preview"
STORE_OPENER = "mori.store.opening.open_store"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "admin:index"
ACCOUNT_ADAPTER = "governance.access.second_factors.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
MFA_ADAPTER = "governance.access.second_factors.FactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "webauthn", "recovery_codes"]
MFA_PASSKEY_LOGIN_ENABLED = True
MFA_TOTP_ISSUER = "Mori"
MFA_TOTP_TOLERANCE = 1  # A code may be typed as its half minute ends.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

DATABASES: dict[str, Any]
if MORI["MORI_DATABASE_URL"]:
    if not MORI["MORI_DATABASE_URL"].startswith(("postgres://", "postgresql://")):
        raise ClientError("MORI_DATABASE_URL must start with postgres://. Unset it to use SQLite.")
    DATABASES = {
        "default": dj_database_url.parse(MORI["MORI_DATABASE_URL"], conn_health_checks=True)
        | {"ENGINE": "mori.store.postgres"}
    }
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "pool": {"min_size": 1, "max_size": 24, "timeout": 10},
        **DATABASES["default"].get("OPTIONS", {}),
        # `mori restore` looks for these names. Postgres keeps 63 bytes of one.
        "application_name": f"mori process {os.getpid()} on {socket.gethostname()}",
    }
elif MORI["MORI_REQUIRE_POSTGRES"]:
    raise ClientError("MORI_REQUIRE_POSTGRES is on, but MORI_DATABASE_URL is not set.")
else:
    DATABASES = {
        "default": {
            "ENGINE": "mori.store.sqlite",
            "NAME": MORI_HOME / "mori.sqlite3",
            "CONN_MAX_AGE": None,
            # FULL, because a client drops its copy of an event once it is acknowledged.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                # A cached statement keeps its last values: 128 batches of text for each thread.
                "cached_statements": 0,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA"
                    " journal_size_limit=33554432; PRAGMA wal_autocheckpoint=5000"
                ),
            },
        }
    }

REDIS_OPTIONS: dict[str, Any] = {
    "socket_connect_timeout": 0.3,
    "socket_timeout": 0.5,
    "retry": None,
}
if MORI["MORI_REDIS_URL"]:
    _CACHE = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "OPTIONS": REDIS_OPTIONS}
    CACHES = {"default": {**_CACHE, "LOCATION": MORI["MORI_REDIS_URL"]}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["governance.access.authentication.KeyAuthentication"],
    "DEFAULT_THROTTLE_CLASSES": ["governance.access.authentication.KeyThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "mori_core.api.explain_failure",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Mori",
    "VERSION": VERSION,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SCHEMA_PATH_PREFIX": "/api",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {"()": "mori.logs.SafeFormatter", "as_json": MORI["MORI_LOG_FORMAT"] == "json"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "huggingface_hub": {"level": "ERROR"},
        **{app: {"level": "INFO"} for app in ("mori", "mori_core", *APPS)},
    },
}
