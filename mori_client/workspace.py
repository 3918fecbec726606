"""Which project a folder belongs to, and what may be captured there."""

from __future__ import annotations

import os

from mori_client import opt_outs, server_rules
from mori_client.capture_policy import CapturePolicy
from mori_client.checkout import checkout_above, find_checkout, folders_upward
from mori_client.config import load_config, update_config
from mori_client.marker import find_markers
from mori_client.remotes import identity_of
from mori_common.errors import ClientError
from mori_common.home import fingerprint, machine_id, machine_name, temporary_folder
from mori_common.identity import (
    is_windows_path,
    local_identity,
    normalise_path,
    normalise_project,
    relative_path,
    respelled,
    spelled_plainly,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

_CUT_OFF = (
    "{} is a worktree whose repository cannot be seen from here, so its project is unknown."
    " Mount the main checkout at the same path, or run `mori project link PROJECT`."
)


class Workspace:
    """Raises for a marker that cannot be read, unless it is `forgiving`, as a hook must be."""

    def __init__(self, folder: str, *, forgiving: bool = False) -> None:
        foreign = is_windows_path(folder) and os.name != "nt"
        self.folder = folder if foreign else os.path.realpath(folder)
        self.checkout = None if foreign else find_checkout(self.folder)
        self._config, self._forgiving = load_config(), forgiving
        links = self._config.get("links", {})
        self.root = self.checkout.root if self.checkout else self._linked_root(links)
        stop = self.root if self.checkout else os.path.expanduser("~")
        upward = [] if foreign else folders_upward(self.folder)
        self._markers = self._read(upward[: upward.index(stop) + 1] if stop in upward else upward)

        remote = self.checkout.remote_url if self.checkout else ""
        self.own_identity = self._identity_from(remote)
        self.plain_spelling = spelled_plainly(remote) or self.own_identity
        marker = next((each for each in self._markers if each.get("project")), {})
        self._claim = claim = normalise_project(marker.get("project", ""))
        # Without git, one consent must hold for every folder below the marker.
        is_plain = marker and not self.checkout
        self.claimant = _folder_identity(marker["folder"]) if is_plain else self.own_identity
        # A clone must not be able to read or feed another project just by naming it.
        trusted, spellings = (
            self._config.get("trusted_markers", {}),
            (self.plain_spelling, self.claimant),
        )
        consented = [name for spelling in spellings for name in trusted.get(spelling, [])]
        named = {claim, spelled_plainly(marker.get("project", ""))}
        honoured = not named.isdisjoint([*spellings, *consented])
        self.linked = links.get(self.plain_spelling) or links.get(self.own_identity, "")
        self.project: str = self.linked or (claim if claim and honoured else self.own_identity)
        is_own_name = claim in (remote and self.own_identity.rpartition("/")[2], self.project)
        self.untrusted_claim = "" if honoured or is_own_name else claim
        is_nameless = (
            self.checkout and self.checkout.is_cut_off and self.project == self.own_identity
        )
        self.trouble = _CUT_OFF.format(self.root) if is_nameless else ""

    def _read(self, folders: list[str]) -> list[Json]:
        markers = find_markers(folders)
        errors = [marker["error"] for marker in markers if "error" in marker]
        if errors and not self._forgiving:
            raise ClientError(errors[0])
        return markers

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

    def folders_above(self, folder: str = "") -> list[str]:
        """Parent folders, nearest first, except the home, its parents and the temp folder."""
        home = os.path.realpath(os.path.expanduser("~"))
        above = folders_upward(folder or self.folder)[1:]
        return [top for top in above if not is_inside(home, top) and top != temporary_folder()]

    def enclosing(self) -> Workspace | None:
        """The outer workspace, if this is a submodule or any checkout inside another."""
        outer = self.checkout and find_checkout(os.path.dirname(self.root))
        if not (self.checkout and outer) or outer.common_dir == self.checkout.common_dir:
            return None
        is_project = outer.root in self.folders_above()
        above = os.path.dirname(self.root)
        return Workspace(above, forgiving=self._forgiving) if is_project else None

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
        outer, chosen = self.enclosing(), self.choice()
        main_root = self.checkout.main_root if self.checkout else ""
        markers = self._markers + self._read([main_root] * (main_root not in ("", self.root)))
        from_server = server_rules.policy_of(self.project)
        policy = CapturePolicy(
            [{"enabled": chosen is not False, "error": self.trouble}, *map(_rules, markers)],
            from_server,
        )
        policy.sends_instructions |= policy.allows_models and bool(self._config.get("dream"))
        policy.is_chosen = bool(chosen)
        if outer:
            within = relative_path(self.root, outer.root)
            policy.tighten(outer.policy(), within=within, may_opt_out=not chosen)
        for marker in self._read(self._plain_folders_above()) if self.checkout else ():
            within = relative_path(self.root, marker["folder"])
            policy.tighten(CapturePolicy([_rules(marker)]), within=within, may_opt_out=not chosen)
        for marker in () if self.checkout else self._markers:
            if marker["folder"] != self.root and is_inside(self.root, marker["folder"]):
                within = relative_path(self.root, marker["folder"])
                policy.tighten(CapturePolicy([_rules(marker)]), within=within)
        if chosen is None and policy.allowed_here:
            asks_always = self._config.get("opt_in_only")
            policy.awaits_consent = not asks_always and server_rules.needs_consent(self.project)
            if asks_always or policy.awaits_consent:
                policy.allowed_here = policy.enabled = False
        policy.may_be_named = not policy.error or server_rules.is_known(self.project)
        return policy

    def _plain_folders_above(self) -> list[str]:
        """Those that hold this checkout, or its main worktree, and are no checkouts themselves."""
        roots = {self.root, self.checkout.main_root} - {""} if self.checkout else {self.folder}
        above = dict.fromkeys(top for root in sorted(roots) for top in self.folders_above(root))
        return [top for top in above if not os.path.lexists(os.path.join(top, ".git"))]

    def choice(self) -> bool | None:
        """What `mori project enable` or `disable` said. An opt-out outlasts a change of name."""
        if not (choices := self._config.get("capture")):
            return None
        if choices.get(self._opt_out_tied_here()) is False:
            return False
        for name in (self.project, self.own_identity, self.plain_spelling):
            if name in choices:
                return bool(choices[name])
        nearest = (choices.get(_folder_identity(top)) for top in self._plain_folders_above())
        if not self.checkout and next((c for c in nearest if c is not None), False):
            return True
        dotfiles = None if self.checkout else checkout_above(self.folder)
        if dotfiles and Workspace(dotfiles.root, forgiving=True).choice() is False:
            return False
        refused = {respelled(name) for name, is_on in choices.items() if not is_on}
        names = {name for name, how in self.relatives().items() if how != "enclosing"}
        for top in self._plain_folders_above():
            names |= {_folder_identity(top), opt_outs.tied_to(top)}
        return (
            None
            if refused.isdisjoint([respelled(self.own_identity), self._claim, *names])
            else False
        )

    def _opt_out_tied_here(self) -> str:
        by_place = self._config.get("opted_out", {}).get(self.place_identity, "")
        return opt_outs.tied_to(self.root, self.checkout) or str(by_place)

    def remember_opt_out(self) -> None:
        """Ties a project's opt-out to this place, however it was first made."""
        choices, known = self._config.get("capture", {}), self._config.get("opted_out", {})
        names = (self._opt_out_tied_here(), self.project, self.own_identity, self.plain_spelling)
        name = next((name for name in names if choices.get(name) is False), "")
        if name and opt_outs.tied_to(self.root, self.checkout) != name:
            opt_outs.tie(self.root, self.checkout, name)
        if name and known.get(self.place_identity) != name:
            update_config(opted_out={**known, self.place_identity: name})

    def choose(self, *, capture: bool) -> None:
        """Turns capture on or off for this project, on this machine."""
        places = {**self._config.get("opted_out", {}), self.place_identity: self.project}
        if capture:
            del places[self.place_identity]
        choices = {**self._config.get("capture", {}), self.project: capture}
        update_config(capture=choices, opted_out=places)
        opt_outs.tie(self.root, self.checkout, "" if capture else self.project)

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


def _rules(marker: Json) -> Json:
    return {**marker.get("capture", {}), "error": marker.get("error"), "slip": marker.get("slip")}


def _folder_identity(path: str) -> str:
    return local_identity(machine_id(), path)
