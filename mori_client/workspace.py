"""Which project a folder belongs to, and what may be captured there."""

from __future__ import annotations

import os

from mori_client.checkout import find_checkout
from mori_client.common.home import fingerprint, machine_id, machine_name, read_state
from mori_client.common.identity import (
    is_windows_path,
    local_identity,
    normalise_path,
    normalise_project,
    normalise_remote,
    path_matches,
    relative_path,
)
from mori_client.config import load_config
from mori_client.marker import find_markers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_client.common.shapes import Json


class Workspace:
    def __init__(self, folder: str) -> None:
        foreign = is_windows_path(folder) and os.name != "nt"
        self.folder = folder if foreign else os.path.realpath(folder)
        self.checkout = None if foreign else find_checkout(self.folder)
        self.root = self.checkout.root if self.checkout else self.folder
        stop = self.root if self.checkout else os.path.expanduser("~")
        self._markers = [] if foreign else find_markers(self.folder, stop)
        self._config = load_config()

        remote = self.checkout.remote_url if self.checkout else ""
        self.own_identity = self._identity_from(remote)
        named = next((m["project"] for m in self._markers if m.get("project")), "")
        claim = normalise_project(named)
        # A clone must not be able to read or feed another project just by naming it.
        consented = self._config.get("trusted_markers", {}).get(self.own_identity, [])
        honoured = not remote or claim in (self.own_identity, *consented)
        self.project = claim if claim and honoured else self.own_identity
        is_own_name = claim == self.own_identity.rpartition("/")[2]
        self.untrusted_claim = "" if honoured or is_own_name else claim

    def _identity_from(self, remote: str) -> str:
        if identity := normalise_remote(remote):
            return identity
        if remote:
            source = os.path.realpath(os.path.join(self.root, remote.removeprefix("file://")))
            return local_identity(machine_id(), source)
        return local_identity(
            machine_id(), self.checkout.common_dir if self.checkout else self.root
        )

    @property
    def subfolder(self) -> str:
        return "" if self.folder == self.root else relative_path(self.folder, self.root)

    def cache_name(self, kind: str) -> str:
        return f"{kind}-{fingerprint(self.project)}.json"

    def relative(self, path: str) -> str:
        """A tool's path as the repository spells it."""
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
        choices = self._config.get("capture", {})
        chosen = choices.get(self.project, choices.get(self.own_identity))
        enabled = not self._config.get("opt_in_only") if chosen is None else chosen
        local = [{"enabled": enabled}, *(marker.get("capture", {}) for marker in self._markers)]
        return CapturePolicy(local, read_state("cache", self.cache_name("policy")))


class CapturePolicy:
    """This machine's, the server's and the repository's rules together. The strictest wins."""

    def __init__(self, local: list[Json], from_server: Json | None = None) -> None:
        sources = [*local, from_server or {}]
        # Opted out here, the server never hears of the project. Opted out there, it still briefs.
        self.allowed_here = all(source.get("enabled", True) for source in local)
        self.enabled = all(source.get("enabled", True) for source in sources)
        self.assistant_text = all(source.get("assistant_text", True) for source in sources)
        self.sends_instructions = bool((from_server or {}).get("instructions"))  # For its model.
        self.ignore_paths = [path for source in sources for path in source.get("ignore_paths", [])]
        self.redact = [pattern for source in sources for pattern in source.get("redact", [])]

    def ignores(self, path: str) -> bool:
        return any(path_matches(path, pattern) for pattern in self.ignore_paths)
