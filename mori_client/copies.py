"""This machine's copies of what the server has told it. Only an outage may fall back on them."""

from __future__ import annotations

from mori_common.home import fingerprint, home_path, list_folder, remove

_KINDS = ("brief-", "recall-", "notices-", "unguarded")


def forget_copies(*, but: str = "", kinds: tuple[str, ...] = _KINDS) -> None:
    """Deletes the cached briefs, canon and notices, except the file `but`."""
    for folder in dict.fromkeys([home_path("cache"), home_path("", "cache")]):
        for name in list_folder(folder):
            if name.startswith(kinds) and home_path("cache", name) != but:
                _remove(f"{folder}/{name}")


def forget_project(project: str) -> None:
    name = fingerprint(project)
    forget_copies(kinds=(f"brief-{name}", f"recall-{name}", "notices-"))


def forget_server() -> None:
    """Its rules of capture too, for a machine that leaves it."""
    forget_copies(kinds=(*_KINDS, "policy-"))


def _remove(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        remove(path)
    except OSError:  # A read-only home, or Windows while another hook reads it.
        pass
