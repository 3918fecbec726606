"""The private folder that holds all of Mori's state on this machine.

While it cannot be written, what hooks keep goes to a stand-in in a temporary folder.
"""

from __future__ import annotations

import json
import os
import time

from mori_common.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from mori_common.types import Json


_KEPT_BY_HOOKS = {
    *("spool", "set-aside", "parked", "held", "dropped", "sessions", "cache", "branches"),
    "canon-wanted",
    *("status.json", "hook-failure.json", "agent-memory.json", "drainer.lock", "drainer.stop"),
}
_stand_ins: dict[str, str] = {}  # By home; "" where none is needed.
failed_writes: list[OSError] = []


def home_path(*parts: str) -> str:
    root = os.path.abspath(os.path.expanduser(os.environ.get("MORI_HOME") or "~/.mori"))
    if parts and parts[0] in _KEPT_BY_HOOKS:
        root = stand_in() or root
    return os.path.join(root, *parts)


def stand_in() -> str:
    """The folder in use in place of a home that is read-only or full; else empty."""
    if (root := home_path()) not in _stand_ins:
        inside = (os.path.join(root, name) for name in ("", "spool", "sessions", "cache"))
        usable = () if all(map(_can_write, inside)) else usable_stand_ins()
        _stand_ins[root] = next(iter(usable), "")
    return _stand_ins[root]


def possible_stand_ins() -> list[str]:
    """Fallback folders for an unwritable home. `/dev/shm` is in memory, so survives a full disk."""
    name = f"mori-{fingerprint(home_path())}"
    return [os.path.join(folder, name) for folder in (temporary_folder(), "/dev/shm")]  # noqa: S108


def usable_stand_ins() -> Iterator[str]:
    return filter(_claim, possible_stand_ins())


def temporary_folder() -> str:
    return os.path.realpath(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")  # noqa: S108


def is_ours_alone(folder: str) -> bool:
    """Whether only this user can access it: in a shared place, anyone could have created it."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    facts = os.stat(folder)
    return not hasattr(os, "getuid") or (facts.st_uid == os.getuid() and not facts.st_mode & 0o77)


def _can_write(folder: str) -> bool:
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        return False
    disk = os.statvfs(folder) if hasattr(os, "statvfs") else None
    return not (disk and disk.f_blocks and not disk.f_bavail)


def _claim(folder: str) -> bool:
    try:
        os.mkdir(folder, 0o700)
    except FileExistsError:
        pass
    except OSError:
        return False
    return is_ours_alone(folder) and _can_write(folder)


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
        _retry_if_locked(os.replace, temporary, path)
    except OSError:
        remove(temporary)
        raise


def remove(path: str) -> None:
    """Remove a file that another process may have removed first."""
    try:  # noqa: SIM105 (contextlib is slow to import)
        _retry_if_locked(os.unlink, path)
    except FileNotFoundError:
        pass


def _retry_if_locked(change: Callable[..., None], *paths: str) -> None:
    """Windows refuses to replace or remove a file while another hook, or a scanner, reads it."""
    for _ in range(20 if os.name == "nt" else 0):
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(0.02)
    return change(*paths)


def list_folder(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except (FileNotFoundError, NotADirectoryError):
        return []


def read_state(*parts: str) -> Json:
    """Read a file that the client can do without: a missing or damaged one is empty."""
    path = home_path(*parts)
    try:
        # A stand-in begins empty, and the home still has the project's rules and its last brief.
        with open(
            path if os.path.exists(path) else os.path.join(home_path(), *parts), "rb"
        ) as file:
            state = json.loads(file.read())
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(state: Json, *parts: str) -> None:
    """For a hook's own files, a failure is not raised but kept in `failed_writes`, to warn of."""
    try:
        write_atomically(home_path(*parts), json.dumps(state).encode())
    except OSError as error:
        if parts[0] not in _KEPT_BY_HOOKS:
            raise
        failed_writes[:] = [error]


def append_to(path: str, data: bytes) -> None:
    """Short appends from processes that overlap need no lock."""
    try:
        make_private_folder(os.path.dirname(path))
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(data)
    except OSError as error:
        failed_writes[:] = [error]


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
    try:
        return create_once("machine-id", os.urandom(6).hex())
    except OSError:
        return fingerprint(machine_name() + home_path())[:12]


def machine_name() -> str:
    """A label for people. It is never a credential."""
    host = os.uname().nodename if hasattr(os, "uname") else os.environ.get("COMPUTERNAME", "")
    return os.environ.get("MORI_CLIENT_ID") or host


NO_WINDOW = 0x08000000 if os.name == "nt" else 0  # CREATE_NO_WINDOW, for a child process.


def read_text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return decode(file.read(1_000_000))
    except OSError:
        return ""
