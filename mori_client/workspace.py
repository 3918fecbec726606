"""Which project a folder belongs to, and what may be captured there."""

from __future__ import annotations

import os

from mori_client.checkout import find_checkout, folders_upward
from mori_client.config import load_config, update_config
from mori_client.marker import find_markers
from mori_client.remotes import identity_of
from mori_common.home import fingerprint, machine_id, machine_name, read_state, temporary_folder
from mori_common.identity import (
    is_windows_path,
    local_identity,
    normalise_path,
    normalise_project,
    path_matches,
    relative_path,
    respelled,
    spelled_plainly,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json


class Workspace:
    def __init__(self, folder: str) -> None:
        foreign = is_windows_path(folder) and os.name != "nt"
        self.folder = folder if foreign else os.path.realpath(folder)
        self.checkout = None if foreign else find_checkout(self.folder)
        self._config = load_config()
        links = self._config.get("links", {})
        self.root = self.checkout.root if self.checkout else self._linked_root(links)
        stop = self.root if self.checkout else os.path.expanduser("~")
        self._markers = [] if foreign else find_markers(self.folder, stop)

        remote = self.checkout.remote_url if self.checkout else ""
        self.own_identity = self._identity_from(remote)
        self.plain_spelling = spelled_plainly(remote) or self.own_identity
        spellings = self.plain_spelling, self.own_identity
        named = next((m["project"] for m in self._markers if m.get("project")), "")
        claim = normalise_project(named)
        # A clone must not be able to read or feed another project just by naming it.
        trusted = self._config.get("trusted_markers", {})
        consented = [*trusted.get(spellings[0], []), *trusted.get(spellings[1], [])]
        honoured = not remote or not {claim, spelled_plainly(named)}.isdisjoint(
            [*spellings, *consented]
        )
        self.linked = links.get(self.plain_spelling) or links.get(self.own_identity, "")
        self.project: str = self.linked or (claim if claim and honoured else self.own_identity)
        is_own_name = claim in (self.own_identity.rpartition("/")[2], self.project)
        self.untrusted_claim = "" if honoured or is_own_name else claim

    def _linked_root(self, links: Json) -> str:
        """Without git, only `mori project link` can say which folder is a project's top."""
        above = self.folders_above() if links else []
        return next((top for top in above if _folder_identity(top) in links), self.folder)

    def _identity_from(self, remote: str) -> str:
        if not (self.checkout and remote):
            return self.place_identity
        source = os.path.join(self.root, remote.removeprefix("file://"))
        return identity_of(remote, self.checkout) or _folder_identity(os.path.realpath(source))

    @property
    def place_identity(self) -> str:
        """Names the checkout with its worktrees, or the folder, whatever its remote is."""
        return _folder_identity(self.checkout.common_dir if self.checkout else self.root)

    @property
    def subfolder(self) -> str:
        is_below_root = is_inside(self.folder, self.root) and self.folder != self.root
        return relative_path(self.folder, self.root) if is_below_root else ""

    def folders_above(self) -> list[str]:
        """Parent folders, nearest first, except the home, its parents and the temp folder."""
        home = os.path.realpath(os.path.expanduser("~"))
        above = folders_upward(self.folder)[1:]
        return [top for top in above if not is_inside(home, top) and top != temporary_folder()]

    def enclosing(self) -> Workspace | None:
        """The outer workspace, if this is a submodule or any checkout inside another."""
        outer = self.checkout and find_checkout(os.path.dirname(self.root))
        if not (self.checkout and outer) or outer.common_dir == self.checkout.common_dir:
            return None
        is_project = outer.root in self.folders_above()
        return Workspace(os.path.dirname(self.root)) if is_project else None

    def relatives(self) -> dict[str, str]:
        """Other identities under which this work may be known, each with how it is related."""
        if self.checkout is None:
            found = dict.fromkeys(map(_folder_identity, self.folders_above()[:10]), "folder")
        else:
            urls = list(self.checkout.remote_urls.values())[:10]
            found = dict.fromkeys(map(self._identity_from, urls), "remote")
        found |= {self.place_identity: "former", self.own_identity: "own"}
        if outer := self.enclosing():
            found[outer.project] = "enclosing"
        return {identity: how for identity, how in found.items() if identity != self.project}

    def kin(self) -> Json:
        """Related identities to send to the server, which knows whether any of them has memory."""
        is_respelled = self.project == self.own_identity != self.plain_spelling
        return {"relatives": self.relatives(), "plain_spelling": self.plain_spelling * is_respelled}

    def cache_name(self, kind: str) -> str:
        return f"{kind}-{fingerprint(self.project)}.json"

    def relative(self, path: str) -> str:
        """A tool's path, relative to the repository's root."""
        if not is_windows_path(self.root) or os.name == "nt":
            folder, name = os.path.split(os.path.normpath(os.path.join(self.folder, path)))
            path = os.path.join(os.path.realpath(folder), name)
        return relative_path(path, self.root)

    def origin(self) -> Json:
        """The fields that say where an event or a request comes from."""
        return {
            "project": self.project,
            "client": machine_name(),
            "machine": machine_id(),
            "cwd": self.folder,
            "worktree": normalise_path(self.root),
            "branch": self.checkout.branch if self.checkout else "",
        }

    def policy(self) -> CapturePolicy:
        outer = self.enclosing()
        chosen = self._choice()
        markers = self._markers
        if self.checkout and self.checkout.main_root not in ("", self.root):
            markers = markers + find_markers(self.checkout.main_root, self.checkout.main_root)
        rules = [marker.get("capture", {}) for marker in markers]
        policy = CapturePolicy(
            [{"enabled": chosen is not False}, *rules],
            read_state("cache", self.cache_name("policy")),
        )
        policy.sends_instructions |= policy.allows_models and bool(self._config.get("dream"))
        if outer:
            within = relative_path(self.root, outer.root)
            policy.tighten(outer.policy(), within=within, may_opt_out=not chosen)
        if chosen is None and self._config.get("opt_in_only"):
            policy.allowed_here = policy.enabled = False
        return policy

    def _choice(self) -> bool | None:
        """What `mori project enable` or `disable` said. An opt-out outlasts a change of name."""
        if not (choices := self._config.get("capture")):
            return None
        if choices.get(self._config.get("opted_out", {}).get(self.place_identity)) is False:
            return False
        for name in (self.project, self.own_identity, self.plain_spelling):
            if name in choices:
                return bool(choices[name])
        refused = {respelled(name) for name, is_on in choices.items() if not is_on}
        names = {name for name, how in self.relatives().items() if how != "enclosing"}
        return None if refused.isdisjoint([respelled(self.own_identity), *names]) else False

    def remember_opt_out(self) -> None:
        """Ties a project's opt-out to this checkout, so that a new remote does not end it."""
        choices, known = self._config.get("capture", {}), self._config.get("opted_out", {})
        names = (self.project, self.own_identity, self.plain_spelling)
        name = next((name for name in names if choices.get(name) is False), "")
        if name and choices.get(known.get(self.place_identity)) is not False:
            update_config(opted_out={**known, self.place_identity: name})

    def link(self, project: str, *, spelling: str = "") -> None:
        """From now on, this machine's sessions here belong to that project."""
        links = {**load_config().get("links", {}), spelling or self.own_identity: project}
        if not spelling and self.plain_spelling != self.own_identity:
            links.pop(self.plain_spelling, None)
        if self.checkout is None and project in map(_folder_identity, self.folders_above()):
            links[project] = project
        update_config(links=links)
        self.project = self.linked = project


def is_inside(path: str, folder: str) -> bool:
    return f"{normalise_path(path)}/".startswith(f"{normalise_path(folder).rstrip('/')}/")


def _folder_identity(path: str) -> str:
    return local_identity(machine_id(), path)


class CapturePolicy:
    """This machine's, the server's and the repository's rules together. The strictest wins."""

    def __init__(self, local: list[Json], from_server: Json | None = None) -> None:
        sources = [*local, from_server or {}]
        # A local opt-out hides the project from the server. With the server's, briefs still come.
        self.allowed_here = all(source.get("enabled", True) for source in local)
        self.enabled = all(source.get("enabled", True) for source in sources)
        self.is_opted_out = not self.enabled  # Unlike a project that has merely not opted in.
        self.assistant_text = all(source.get("assistant_text", True) for source in sources)
        self.sends_instructions = bool((from_server or {}).get("instructions"))  # For its model.
        self.allows_models = bool((from_server or {}).get("models"))
        self.ignore_paths = [path for source in sources for path in source.get("ignore_paths", [])]
        self.redact = [pattern for source in sources for pattern in source.get("redact", [])]

    def tighten(self, other: CapturePolicy, *, within: str = "", may_opt_out: bool = True) -> None:
        """Adds another workspace's rules. If it encloses this one, `within` is the path from it."""
        if other.is_opted_out and may_opt_out:
            self.enabled, self.is_opted_out = False, True
            self.allowed_here &= other.allowed_here
        self.assistant_text &= other.assistant_text
        self.redact = [*dict.fromkeys(self.redact + other.redact)]
        for pattern in other.ignore_paths:
            rest = pattern.removeprefix("./").lstrip("/").removeprefix(f"{within}/")
            is_all = within and path_matches(within, pattern)
            self.ignore_paths = [*self.ignore_paths, "*" if is_all else f"**/{rest}"]

    def ignores(self, path: str) -> bool:
        return any(path_matches(path, pattern) for pattern in self.ignore_paths)
