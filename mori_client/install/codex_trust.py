"""Codex silently skips a hook until its hash is recorded as reviewed in `config.toml`."""

import hashlib
import json
import re

from mori_client.install.layouts import remove_and_prune
from mori_client.install.wiring import Wiring

EXPLANATION = (
    "Codex skips a hook, without a warning, until you have reviewed it. You can do that in Codex "
    "with /hooks, or let Mori record it now, for its own hooks only."
)


def expected_trust(wiring: Wiring) -> dict[str, str]:
    """Codex's key and hash for each of Mori's hooks. A test compares these with Codex's own."""
    trust = {}
    for location, handler in wiring.our_hooks():
        _, event, group, _, index = location
        label = re.sub(r"(?<!^)(?=[A-Z])", "_", str(event)).lower()
        identity = {"event_name": label, "hooks": [{**handler, "async": False}]}
        if matcher := wiring.harness.matcher(str(event)):
            identity["matcher"] = matcher
        canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        key = f"{wiring.path('hooks.json')}:{label}:{group}:{index}"
        trust[key] = f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"
    return trust


def is_trusted(wiring: Wiring) -> bool:
    config = wiring.document("config.toml")
    return all(
        config.get(("hooks", "state", key, "trusted_hash")) == digest
        for key, digest in expected_trust(wiring).items()
    )


def record_trust(wiring: Wiring) -> None:
    for key, digest in expected_trust(wiring).items():
        wiring.document("config.toml").set(("hooks", "state", key, "trusted_hash"), digest)


def forget_trust(wiring: Wiring) -> None:
    for key in expected_trust(wiring):
        remove_and_prune(wiring.document("config.toml"), ("hooks", "state", key))
