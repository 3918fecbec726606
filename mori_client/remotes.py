"""The repository that a remote's URL means on this machine, whatever shorthand it is in."""

from __future__ import annotations

import os

from mori_client.checkout import run_git
from mori_common.home import fingerprint, read_state, read_text, write_state
from mori_common.identity import FORGES, normalise_remote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mori_client.checkout import Checkout

_SETTINGS = ("~/.gitconfig", "~/.config/git/config", "~/.ssh/config")
_INCLUDE_DEPTH = 4
# A host with another ending, such as `gitlab.work`, is an alias if the SSH config defines it.
_REAL_TLDS = ("com", "org", "net", "edu", "gov", "dev", "cloud", "local", "lan", "internal", "corp")


def identity_of(url: str, checkout: Checkout) -> str:
    """A remote's identity; empty for a local path. Cached until the git or SSH config changes."""
    written = normalise_remote(url)
    if not url or _host(written) in FORGES:
        return written
    files = (os.path.join(checkout.common_dir, "config"), *map(os.path.expanduser, _SETTINGS))
    stamp = [os.stat(path).st_mtime_ns for path in files if os.path.exists(path)]
    name = f"remote-{fingerprint(f'{checkout.common_dir} {url}')}.json"
    if (cached := read_state("cache", name)).get("stamp") == stamp:
        return str(cached["identity"])
    expanded = run_git(checkout.root, "ls-remote", "--get-url", "--", url, timeout=1)
    if expanded is None and cached:
        return str(cached["identity"])
    identity = _choose_identity(written, (expanded or url).strip())
    if expanded is not None:
        write_state({"stamp": stamp, "identity": identity}, "cache", name)
    return identity


def _choose_identity(written: str, url: str) -> str:
    """Resolves aliases, but keeps a real host name over its mirror or tunnel: teammates use it."""
    alias = _host(normalise_remote(url))
    if alias and not url.startswith("http") and (host := _ssh_host_name(alias)):
        url = f"ssh://{host}/{normalise_remote(url).partition('/')[2]}"
    real = normalise_remote(url)
    name, real_name = _host(written), _host(real)
    ending = name.rpartition(".")[2]
    is_domain = "." in name and ending.isalpha() and (ending in _REAL_TLDS or len(ending) == 2)
    is_to_a_domain = "." in real_name and real_name.rpartition(".")[2].isalpha()
    is_shorthand = "." not in name or (is_to_a_domain and (not is_domain or real_name in name))
    return real if real and (is_shorthand or real_name in FORGES) else written


def _host(identity: str) -> str:
    return identity.partition("/")[0]


def _ssh_host_name(alias: str) -> str:
    """Reads the SSH config itself: `ssh -G` would run `Match exec` commands, and may be missing."""
    from fnmatch import fnmatchcase

    applies = True
    for keyword, values in _ssh_settings(os.path.expanduser("~/.ssh/config"), _INCLUDE_DEPTH):
        if keyword in ("host", "match"):
            fits = [v for v in values if fnmatchcase(alias, v.lower().removeprefix("!"))]
            applies = keyword == "host" and bool(fits) and not any(v[0] == "!" for v in fits)
        elif keyword == "hostname" and applies and values:
            return values[0].replace("%h", alias)
    return ""


def _ssh_settings(path: str, depth: int) -> Iterator[tuple[str, list[str]]]:
    from glob import glob

    for line in read_text(path).splitlines():
        keyword, *values = line.partition("#")[0].replace("=", " ").replace('"', "").split() or [""]
        if keyword.lower() != "include":
            yield keyword.lower(), values
            continue
        for pattern in values if depth else ():
            place = os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(pattern))
            for included in sorted(glob(place)):
                yield from _ssh_settings(included, depth - 1)
