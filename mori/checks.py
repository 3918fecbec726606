"""Settings that cannot work together. Each check names its fix."""

import os
from pathlib import Path

from django.conf import settings
from django.core import checks


def check_settings(**_: object) -> list[checks.CheckMessage]:
    oidc = [
        settings.MORI_OIDC_ISSUER,
        settings.MORI_OIDC_CLIENT_ID,
        settings.MORI_OIDC_CLIENT_SECRET,
    ]
    prices = [settings.MORI_PRICE_INPUT, settings.MORI_PRICE_OUTPUT]
    exposed = "*" in settings.ALLOWED_HOSTS or settings.MORI_ALLOWED_HOSTS
    errors = {
        "E001": (
            settings.MORI_MODEL and not (settings.MORI_BASE_URL or settings.MORI_AGENT),
            "A model is named, but no endpoint.",
            "Set MORI_BASE_URL, or run `mori setup`.",
        ),
        "E002": (
            any(oidc) and not all(oidc),
            "Single sign-on is half configured.",
            "Set all three MORI_OIDC_* settings.",
        ),
        "E003": (
            settings.DEBUG and exposed,
            "Debug pages would be open to the network.",
            "Unset MORI_DEBUG.",
        ),
    }
    warnings = {
        "W001": (
            settings.MORI_BASE_URL and not settings.MORI_MODEL,
            "An endpoint is set, but no model, so none is used.",
            "Set MORI_MODEL.",
        ),
        "W002": (
            prices.count(None) == 1,
            "One price is missing, so the cap counts tokens.",
            "Set MORI_PRICE_INPUT and MORI_PRICE_OUTPUT.",
        ),
        "W003": (
            exposed and not settings.SESSION_COOKIE_SECURE,
            "The server is open to the network, and keys may travel in clear.",
            (
                "Put it behind a TLS proxy, and set MORI_INSTANCE_URL=https://… and"
                " MORI_TRUSTED_PROXIES."
            ),
        ),
        "W004": (
            not settings.MORI_DATABASE_URL and is_disposable(settings.MORI_HOME),
            (
                f"{settings.MORI_HOME} is not on a persistent disk: the store will vanish with this"
                " container."
            ),
            "Mount a volume there, or set MORI_DATABASE_URL.",
        ),
        "W005": (
            settings.MORI_OIDC_ISSUER and not settings.MORI_OIDC_ADMIT,
            (
                "Single sign-on admits only those who have used it before, and those whom you"
                " invite. Earlier versions admitted anyone whom the provider knew, so look through"
                " People."
            ),
            "Set MORI_OIDC_ADMIT to domain:acme.com, group:NAME, invited or anyone.",
        ),
    }
    return [
        kind(message, hint=hint, id=f"mori.{code}")
        for kind, table in ((checks.Error, errors), (checks.Warning, warnings))
        for code, (applies, message, hint) in table.items()
        if applies
    ]


def is_disposable(folder: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    if not mounts.exists():
        return False
    kinds = {fields[1]: fields[2] for fields in map(str.split, mounts.read_text().splitlines())}
    resolved = Path(os.path.realpath(folder))
    mount = next((str(path) for path in (resolved, *resolved.parents) if str(path) in kinds), "")
    return kinds.get(mount) in ("overlay", "tmpfs")
