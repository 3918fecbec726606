"""Every server setting, once. `docs/settings.md` is generated from this table."""

import json
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mori_common.encodings import decode_file
from mori_common.errors import ClientError
from mori_common.harnesses.base import AGENTS
from mori_common.home import home_path, write_atomically
from mori_common.identity import parse_remotes
from mori_core.model_providers import PROVIDERS

STORED = "settings.json"
SMTP_SECURITIES = ("starttls", "tls", "none")


@dataclass(frozen=True)
class Setting:
    name: str
    default: str
    parse: Callable[[str], Any]
    about: str
    aliases: tuple[str, ...] = ()


def flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("use true or false")
    return text.lower() in ("1", "true", "yes", "on")


def amount(text: str) -> float:
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not math.isfinite(float(text)):
        raise ValueError("use a number such as 2 or 0.5")
    return float(text)


def whole(text: str, lowest: int = 1, highest: int = 10**12) -> int:
    if not text.isdecimal() or not lowest <= int(text) <= highest:
        raise ValueError(f"use a whole number from {lowest} to {highest:,}")
    return int(text)


hour, port = partial(whole, lowest=0, highest=23), partial(whole, highest=65_535)


def optional(parse: Callable[[str], object]) -> Callable[[str], object]:
    return lambda text: parse(text) if text else None


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"use {' or '.join(choices)}")
        return text.lower()

    return parse


def url(text: str) -> str:
    if text and not re.match(r"https?://[^/\s]", text):
        raise ValueError("use a URL that starts with http:// or https://")
    urlsplit(text)  # It refuses a host that is malformed.
    return text.rstrip("/")


def endpoint(text: str) -> str:
    if text and "/" not in text and text.lower() not in PROVIDERS:
        raise ValueError(
            f"use a URL that starts with http:// or https://, or {', '.join(PROVIDERS)}"
        )
    return url(PROVIDERS.get(text.lower(), text))


def redis_url(text: str) -> str:
    """Turns on certificate checks for `rediss://`: by default Celery accepts any."""
    if not text.startswith("rediss://") or "ssl_cert_reqs=" in text:
        return text
    return f"{text}{'&' if '?' in text else '?'}ssl_cert_reqs=required"


def rate(text: str) -> tuple[int, int]:
    if text.lower() in ("0", "off"):
        return 0, 60
    if not (match := re.fullmatch(r"(\d+)(?:/(s|m|h)[a-z]*)?", text.lower())):
        raise ValueError("use a rate such as 120/min, or off")
    return int(match[1]), {"s": 1, "m": 60, "h": 3_600}[match[2] or "m"]


def enforcement(text: str) -> str:
    mode, colon, names = text.partition(":")
    return one_of("audit", "enforce")(mode) + colon + ",".join(listed(names))


def secret_key(text: str) -> str:
    if 0 < len(text) < 50:
        raise ValueError("use 50 random characters or more")
    return text


def admission(text: str) -> list[str]:
    rules = []
    for item in listed(text):
        kind, colon, name = (part.strip() for part in item.partition(":"))
        rules.append(kind.lower() + colon + name)
        if not re.fullmatch(r"domain:[\w-]+(\.[\w-]+)+|group:.+|invited|anyone", rules[-1]):
            raise ValueError(f"use domain:acme.com, group:NAME, invited or anyone, not {item!r}")
    return rules


def origins(text: str) -> list[str]:
    return [url(origin) for origin in listed(text)]


GROUPS: dict[str, list[Setting]] = {
    "Serving": [
        Setting("HOST", "127.0.0.1", str, "The address to listen on."),
        Setting("PORT", "8968", whole, "The port to listen on.", ("APP_PORT", "PORT")),
        Setting(
            "INSTANCE_URL",
            "",
            url,
            "The address that people use. With `https`, cookies are secure.",
        ),
        Setting(
            "ALLOWED_HOSTS",
            "",
            listed,
            "More host names to answer to. Beyond loopback, the default is any.",
        ),
        Setting(
            "TRUSTED_PROXIES",
            "",
            listed,
            "Addresses (or `*`) whose `X-Forwarded-*` headers are believed.",
        ),
        Setting("CORS_ORIGINS", "", origins, "Web origins that may call the API. `*` is refused."),
        Setting(
            "SECRET_KEY",
            "",
            secret_key,
            "Signs sessions. Generated if unset; set it when servers share a store.",
        ),
        Setting("DEBUG", "false", flag, "Django's debug pages. Never on a shared server."),
        Setting("LOG_FORMAT", "text", one_of("text", "json"), "`text` or `json`."),
        Setting("MCP_SERVER_NAME", "mori", str, "The name that MCP clients see."),
    ],
    "Storage": [
        Setting(
            "DATABASE_URL",
            "",
            str,
            "A `postgres://` URL. Unset: SQLite under `MORI_HOME`.",
            ("DATABASE_URL",),
        ),
        Setting("REQUIRE_POSTGRES", "false", flag, "Refuse to start on SQLite."),
        Setting("NATS_URL", "", str, "A `nats://` URL, to publish live updates to JetStream."),
        Setting("REDIS_URL", "", redis_url, "A `redis://` or `rediss://` URL, for team mode."),
        Setting(
            "EVENT_DAYS",
            "90",
            whole,
            "How long raw events are kept, unless a project says otherwise.",
        ),
        Setting("WIKI", "true", flag, "Mirror canon as Markdown in git, where git is installed."),
        Setting("WIKI_DIR", "", str, "Where. The default is `wiki` under `MORI_HOME`."),
        Setting("EPHEMERAL_DAYS", "30", whole, "How long a session summary is kept, unless saved."),
    ],
    "Access": [
        Setting(
            "TEAM_REMOTES",
            "",
            parse_remotes,
            "The team's repositories, such as `github.com/acme/*`, comma-separated. They are"
            " captured, and start open. Any other needs its user's consent, and starts restricted.",
        ),
        Setting(
            "API_KEYS",
            "",
            listed,
            "Keys to provision: `name:sha256:HEX` or `name:SECRET`, comma-separated.",
        ),
        Setting("API_KEY_ROLES", "", listed, "Their roles: `name:role`. The default is `read`."),
        Setting(
            "TRUSTED_DREAMERS", "", listed, "Names of users, or of keys whose owners, to trust."
        ),
        Setting(
            "KEY_PEPPERS",
            "",
            listed,
            "Secrets mixed into key digests, newest first. A key moves to the newest when used.",
        ),
        Setting("RATE_LIMIT", "6000/min", rate, "Requests for each key, or `off`."),
        Setting(
            "RATE_LIMIT_SCOPE",
            "writes",
            one_of("writes", "all"),
            "Which requests count: `writes` or `all`.",
        ),
        Setting("OIDC_ISSUER", "", url, "An OpenID Connect provider, for single sign-on."),
        Setting("OIDC_CLIENT_ID", "", str, "Mori's client id there."),
        Setting("OIDC_CLIENT_SECRET", "", str, "Mori's client secret there."),
        Setting(
            "OIDC_ADMIT",
            "",
            admission,
            "Who may join by single sign-on: `domain:acme.com`, `group:NAME`, `invited` or"
            " `anyone`, comma-separated. Unset: as `invited`, with a warning.",
        ),
        Setting("OIDC_GROUPS_CLAIM", "groups", str, "The claim that lists a person's groups."),
        Setting(
            "OIDC_SCOPES",
            "openid profile email",
            str,
            "What to ask for. Add `groups` if the provider sends them only then.",
        ),
    ],
    "Memory": [
        Setting(
            "BRIEF_SCOPE",
            "safe",
            str.lower,
            "`all` adds other projects' canon to briefs; anything else is `safe`.",
        ),
        Setting(
            "ANATOMY_ENFORCE",
            "audit",
            enforcement,
            "`audit`, `enforce`, or `enforce:key,key`: whether a failed check of form sends a"
            " write to review. Hidden characters, and text that addresses the agent, always do.",
        ),
        Setting(
            "STANDARDS_DIR", "", str, "A folder of Markdown standards, proposed at each start."
        ),
        Setting("MAX_OPEN_PROPOSALS", "100", whole, "For each key."),
        Setting("DREAM_REST", "30", amount, "Minutes of quiet before a session goes to the model."),
        Setting(
            "DREAM_INTERVAL", "240", amount, "Minutes between dreams of sessions that never rest."
        ),
        Setting("DREAMS_PAUSED", "false", flag, "Dream only when someone asks."),
        Setting("TIDY_HOUR", "3", hour, "When, in UTC, each project's queue is consolidated."),
        Setting("HANDOFF_DAYS", "14", whole, "How long a handoff waits before it expires."),
        Setting(
            "HANDOFF_OFFER_ONLY",
            "false",
            flag,
            "Announce handoffs, and leave it to the session to accept one.",
        ),
        Setting(
            "EMBEDDINGS",
            "true",
            flag,
            "Download a 23 MB model from huggingface.co, and match by meaning too.",
        ),
        Setting(
            "MODEL_CACHE",
            "",
            str,
            "Where that model is kept. The default is `models` under `MORI_HOME`.",
        ),
    ],
    "Language model": [
        Setting(
            "BASE_URL",
            "",
            endpoint,
            f"An OpenAI-compatible endpoint's URL, or a provider: {', '.join(PROVIDERS)}.",
        ),
        Setting("API_KEY", "", str, "The provider's key. A local endpoint needs none."),
        Setting("MODEL", "", str, "The model. With none, and no agent, nothing is sent to one."),
        Setting(
            "MODEL_WINDOW",
            "",
            optional(whole),
            "The most tokens that a call may hold, answer included. Unset: what the endpoint says.",
        ),
        Setting(
            "AGENT",
            "",
            lambda text: text and one_of(*AGENTS)(text),
            "`claude-code`, `codex` or `gemini-cli`: run that CLI in place of an endpoint.",
        ),
        Setting(
            "AGENT_PATH", "", str, "Where it and its runtime are, if not on the server's PATH."
        ),
        Setting("DREAM_MODEL", "", str, "Another model for dreams and ingestion."),
        Setting("FAST_MODEL", "", str, "Another model for handoffs."),
        Setting("ADVISOR_MODEL", "", str, "Another model for consult and images."),
        Setting(
            "PROVIDER_MODE",
            "direct",
            one_of("direct", "bifrost"),
            "`bifrost` sends the virtual keys below.",
        ),
        Setting("BIFROST_DREAM_VK", "mori-dream-local", str, "Bifrost's virtual key for dreams."),
        Setting("BIFROST_FAST_VK", "mori-fast-local", str, "For handoffs."),
        Setting("BIFROST_ADVISOR_VK", "mori-advisor-local", str, "For consult."),
        Setting(
            "LLM_CALL_TIMEOUT",
            "300",
            amount,
            "Seconds to wait for one answer.",
            ("MORI_BIFROST_TIMEOUT",),
        ),
        Setting("PRICE_INPUT", "", optional(amount), "Dollars for a million input tokens."),
        Setting("PRICE_OUTPUT", "", optional(amount), "Dollars for a million output tokens."),
        Setting("DAILY_BUDGET", "2", amount, "The daily cap in dollars, when both prices are set."),
        Setting(
            "DAILY_TOKENS", "1000000", whole, "The daily cap in tokens, until both prices are set."
        ),
    ],
    "Notifications": [
        Setting("SMTP_HOST", "", str, "A mail server. With none, no email is sent."),
        Setting("SMTP_PORT", "587", port, "The mail server's port."),
        Setting(
            "SMTP_SECURITY", "starttls", one_of(*SMTP_SECURITIES), "`starttls`, `tls` or `none`."
        ),
        Setting("SMTP_USER", "", str, "The name to sign in with, if it needs one."),
        Setting("SMTP_PASSWORD", "", str, "That user's password."),
        Setting("MAIL_FROM", "mori@localhost", str, "The sender's address."),
        Setting("DIGEST_HOUR", "8", hour, "When, in UTC, the day's digest becomes due."),
    ],
}


SETTINGS = {f"MORI_{setting.name}": setting for group in GROUPS.values() for setting in group}


def stored_settings() -> dict[str, str]:
    path = Path(home_path(STORED))
    if not path.exists():
        return {}
    try:
        return {k: str(v) for k, v in json.loads(decode_file(path.read_bytes())).items()}
    except (ValueError, AttributeError) as error:
        raise ClientError(
            f"{path} must hold a JSON object ({error}). Mend or delete it."
        ) from error


def store_settings(values: dict[str, str]) -> None:
    text = json.dumps({**stored_settings(), **values}, indent=2) + "\n"
    write_atomically(home_path(STORED), text.encode(), durable=True)


def read_settings() -> dict[str, Any]:
    """From the environment, else a `*_FILE` that it names, else `settings.json`, else the
    default."""
    stored, values = stored_settings(), {}
    for name, setting in SETTINGS.items():
        try:
            given = next(filter(None, map(_from_environment, (name, *setting.aliases))), "")
            values[name] = setting.parse(given or stored.get(name) or setting.default)
        except (ValueError, OSError) as error:
            raise ClientError(f"{name} is not valid: {error}.") from error
    return values


def names_in_environment() -> list[str]:
    return [n for n, each in SETTINGS.items() if any(map(_from_environment, (n, *each.aliases)))]


def _from_environment(name: str) -> str:
    path = os.environ.get(f"{name}_FILE")
    return (os.environ.get(name) or (decode_file(Path(path).read_bytes()) if path else "")).strip()
