"""What may be captured in one place."""

from __future__ import annotations

from mori_common.identity import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json


class CapturePolicy:
    """This machine's, the server's and the repository's rules together. The strictest wins."""

    def __init__(self, local: list[Json], from_server: Json | None = None) -> None:
        sources = [*local, from_server or {}]
        # A local opt-out hides the project from the server. With the server's, briefs still come.
        self.allowed_here = all(source.get("enabled", True) for source in local)
        self.enabled = all(source.get("enabled", True) for source in sources)
        self.is_opted_out = not self.enabled  # Unlike a project that has merely not opted in.
        self.awaits_consent = False  # It is none of the team's repositories, and nobody has agreed.
        self.is_chosen = False  # Its user has turned capture on, which is that consent.
        # What is wrong with a marker. While one cannot be read, events are held on this machine.
        self.error = next((source["error"] for source in local if source.get("error")), "")
        self.may_be_named = True  # Not where an unreadable marker may be an opt-out.
        self.slip = next((source["slip"] for source in local if source.get("slip")), "")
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
        self.error, self.slip = self.error or other.error, self.slip or other.slip
        self.redact = [*dict.fromkeys(self.redact + other.redact)]
        for pattern in other.ignore_paths:
            rest = pattern.removeprefix("./").lstrip("/").removeprefix(f"{within}/")
            is_all = within and path_matches(within, pattern)
            self.ignore_paths = [*self.ignore_paths, "*" if is_all else f"**/{rest}"]

    def ignores(self, path: str) -> bool:
        return any(path_matches(path, pattern) for pattern in self.ignore_paths)
