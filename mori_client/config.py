"""`client.json`: the server, the key, and this machine's choices."""

from __future__ import annotations

import json
import os

from mori_common.errors import ClientError
from mori_common.home import fingerprint, home_path, write_atomically
from mori_common.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

FORMAT = 1


def load_config() -> Json:
    path = home_path("client.json")
    try:
        with open(path, "rb") as file:
            config = json.loads(decode(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise ClientError(f"{path} cannot be read ({error}). Mend or delete it.") from error
    if not isinstance(config, dict):
        raise ClientError(f"{path} must hold a JSON object. Mend or delete it.")
    return config


def update_config(**changes: object) -> None:
    config = {"format": FORMAT, **load_config(), **changes}
    text = json.dumps(config, indent=2) + "\n"
    write_atomically(home_path("client.json"), text.encode(), durable=True)


def credentials() -> tuple[str, str]:
    """The server's URL and this client's key; either is empty when unknown."""
    config = load_config()
    url = os.environ.get("MORI_SERVER_URL") or config.get("server", "")
    key = os.environ.get("MORI_CLIENT_KEY") or config.get("key", "")
    return url.strip().rstrip("/"), key.strip()


def destination(url: str, key: str) -> str:
    """Names the server that something is for, or from. Empty on a machine that has none yet."""
    return f"{fingerprint(url)}-{fingerprint(key)}" if url and key else ""


def is_same_server(one: str, other: str) -> bool:
    """Whether the URL or the key matches: a server may change either one and stay the same."""
    return not one or bool({*one.split("-")} & {*other.split("-")})
