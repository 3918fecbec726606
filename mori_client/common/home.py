"""The private folder that holds all of Mori's state on this machine."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Json


def home_path(*parts: str) -> str:
    root = os.path.expanduser(os.environ.get("MORI_HOME") or "~/.mori")
    return os.path.join(os.path.abspath(root), *parts)


def make_private_folder(path: str) -> None:
    """Like `os.makedirs`, which gives the mode to the last folder only."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, mode=0o700, exist_ok=True)


def write_atomically(path: str, data: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    make_private_folder(os.path.dirname(path))
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(temporary, flags, mode), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def remove(path: str) -> None:
    """Remove a file that another process may have removed first."""
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(path)
    except FileNotFoundError:
        pass


def list_folder(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except FileNotFoundError:
        return []


def read_state(*parts: str) -> Json:
    """Read a file that the client can do without: a missing or damaged one is empty."""
    try:
        with open(home_path(*parts), "rb") as file:
            state = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(state: Json, *parts: str) -> None:
    write_atomically(home_path(*parts), json.dumps(state).encode())


def fingerprint(text: str) -> str:
    """A short, stable name for any text (64-bit FNV-1a; hashlib would load OpenSSL)."""
    value = 0xCBF29CE484222325
    for byte in text.encode("utf-8", "replace"):
        value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"


def create_once(name: str, value: str) -> str:
    """Store `value` unless the file exists, and return what the file holds. Safe in a race."""
    path = home_path(name)
    if not os.path.exists(path):
        draft = f"{path}.{os.urandom(4).hex()}"
        write_atomically(draft, value.encode(), durable=True)
        try:
            os.link(draft, path)
        except OSError:  # Another process won, or this file system has no hard links.
            if not os.path.exists(path):
                os.replace(draft, path)
        remove(draft)
    with open(path, "rb") as file:
        return file.read().decode().strip()


def machine_id() -> str:
    return create_once("machine-id", os.urandom(6).hex())


def machine_name() -> str:
    """A label for people. It is never a credential."""
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return os.environ.get("MORI_CLIENT_ID") or host
