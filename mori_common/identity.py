"""One spelling for each repository and path, whatever machine it comes from."""

from __future__ import annotations

from mori_common.home import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_HOST_ALIASES = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
FORGES = ("github.com", "gitlab.com", "bitbucket.org", "dev.azure.com", "codeberg.org")


def is_windows_path(path: str) -> bool:
    return (path[:1].isalpha() and path[1:3] in (":", ":\\", ":/")) or path.startswith("\\\\")


def normalise_path(path: str) -> str:
    """Windows paths lose their case and backslashes, even on Linux. POSIX paths keep both."""
    if is_windows_path(path):
        path = path.removeprefix("\\\\?\\").replace("\\", "/").lower()
    return path.rstrip("/") or path


def folder_name(path: str) -> str:
    return normalise_path(path).rpartition("/")[2] or "root"


def normalise_remote(url: str) -> str:
    """`git@github.com:Acme/Shop.git` gives `github.com/acme/shop`; a local path gives ""."""
    return respelled(spelled_plainly(url), is_web=url.strip().lower().startswith("http"))


def respelled(identity: str, *, is_web: bool = True) -> str:
    """Azure DevOps and Bitbucket Server give a repository several paths. This is the shortest."""
    host, *parts = identity.split("/")
    if host == "vs-ssh.visualstudio.com" and parts[:1] == ["v3"]:
        host, parts = "dev.azure.com", parts[1:]
    elif host.endswith(".visualstudio.com"):
        host, parts = "dev.azure.com", [host.partition(".")[0], *parts]
    if host == "dev.azure.com":
        parts = [p.replace("%20", " ") for p in parts if p not in ("defaultcollection", "_ssh")]
        parts += parts[1:] * (len(parts) == 2)  # A repo named as its project may omit that.
    elif host == "altssh.bitbucket.org":
        host = "bitbucket.org"
    elif is_web and host not in FORGES and "gitlab" not in host:
        if parts[-3:-2] == ["scm"] and len(parts) <= 4:
            parts = parts[-2:]
        elif parts[:1] == ["projects"] and parts[2:3] == ["repos"] and len(parts) > 3:
            parts = [parts[1], parts[3]]
    return "/".join([host, *parts])


def spelled_plainly(url: str) -> str:
    """The host and path as the URL has them. Projects may be stored under this spelling."""
    url = url.strip()
    scheme, separator, rest = url.partition("://")
    if separator:
        authority, _, path = rest.partition("/")
        if ":" in authority and "@" not in authority and "@" in path:  # A slash in the password.
            authority, _, path = path.rpartition("@")[2].partition("/")
        host = authority.rpartition("@")[2]
        host = host.rpartition(":")[0] if ":" in host.rpartition("]")[2] else host
    else:
        host, separator, path = url.rpartition("@")[2].partition(":")
    if not separator or not host or scheme == "file" or "/" in host or is_windows_path(url):
        return ""
    host = host.lower().removeprefix("www.")
    path = path.partition("?")[0].strip("/").lower().removesuffix(".git")
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    path = path.replace("/_git/", "/")
    return f"{_HOST_ALIASES.get(host, host)}/{path}".rstrip("/")


def normalise_project(reference: str) -> str:
    """The canonical spelling of whatever a person or program gave as `project`."""
    return normalise_remote(reference) or reference.strip().strip("/").lower()


def parse_remotes(text: str) -> list[str]:
    """A list of patterns as an admin types it, in which a URL stands for its identity."""
    items = filter(
        None, (item.strip() for item in text.replace("\n", ",").replace(";", ",").split(","))
    )
    patterns = [normalise_project(item).removesuffix(".git") for item in items]
    if odd := next((each for each in patterns if " " in each and "azure" not in each), ""):
        raise ValueError(f"put commas between patterns such as github.com/acme/*, not {odd!r}")
    return list(dict.fromkeys(filter(None, patterns)))


def is_among(identity: str, remotes: Sequence[str]) -> bool:
    """`github.com/acme/shop` is among `github.com/acme/*`, and among `github.com/acme`."""
    from fnmatch import fnmatchcase

    return any(fnmatchcase(identity, glob) for each in remotes for glob in (each, f"{each}/*"))


def local_identity(owner: str, path: str) -> str:
    """An identity for a folder with no remote, unique to that folder and `owner`."""
    path = normalise_path(path).removesuffix("/.git").removesuffix(".git")
    return f"local/{fingerprint(f'{owner} {path}')}/{folder_name(path).lower()}"


def relative_path(path: str, root: str) -> str:
    """`path` inside `root`, with forward slashes; unchanged if it lies elsewhere."""
    slashed = path.replace("\\", "/") if is_windows_path(root) else path
    prefix = normalise_path(root).rstrip("/") + "/"
    if normalise_path(path).startswith(prefix):
        return slashed[len(prefix) :]
    return slashed.removeprefix("./")


def path_matches(path: str, pattern: str) -> bool:
    """Whether `path` is, lies under, or fits `pattern`. A bare name matches in any folder."""
    return any(_fits(path, each) for each in spellings(pattern))


def spellings(pattern: str) -> list[str]:
    """`*.{ts,tsx}` gives `*.ts` and `*.tsx`. Past 64 of them, braces are left as they are."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        each = waiting.pop()
        before, closed, tail = each.partition("}")
        head, opened, choices = before.rpartition("{")
        if opened and closed and "," in choices and len(done) + len(waiting) < 64:
            waiting += [head + choice + tail for choice in choices.split(",")]
        else:
            done.append(each)
    return done


def _fits(path: str, pattern: str) -> bool:
    pattern = pattern.removeprefix("./").removesuffix("/**")
    anywhere = "/" not in pattern or pattern.startswith("**/")
    pattern = pattern.removeprefix("**/").strip("/")
    parts = path.split("/")
    tails = ["/".join(parts[i:]) for i in range(len(parts))] if anywhere else [path]
    if "*" not in pattern and "?" not in pattern:
        return any(tail == pattern or tail.startswith(pattern + "/") for tail in tails)

    from fnmatch import fnmatchcase

    globs = {pattern, pattern.replace("/**/", "/"), pattern + "/*"}
    return any(fnmatchcase(tail, glob) for tail in tails for glob in globs)
