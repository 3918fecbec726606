"""What the server last said may be captured: in each project, and of repositories at all."""

from __future__ import annotations

from mori_client.config import credentials, destination, is_same_server
from mori_common.home import fingerprint, read_state, write_state
from mori_common.identity import is_among, respelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Json

ROUTE = "/api/projects/captured"
_TEAM = "policy-team.json"


def _keep(answer: Json, name: str) -> None:
    write_state(answer and {**answer, "server": destination(*credentials())}, "cache", name)


def _is_this_servers(kept: Json) -> bool:
    return bool(kept) and is_same_server(kept.get("server", ""), destination(*credentials()))


def keep_policy(project: str, policy: Json) -> None:
    _keep(policy, f"policy-{fingerprint(project)}.json")


def policy_of(project: str) -> Json:
    return read_state("cache", f"policy-{fingerprint(project)}.json")


def is_known(project: str) -> bool:
    """Whether this machine has had a session in that project, on this server."""
    return _is_this_servers(policy_of(project))


def keep_team(answer: Json) -> None:
    _keep(answer, _TEAM)


def needs_consent(project: str) -> bool:
    """Whether, as far as this machine has heard, it is outside the team's repositories."""
    team = {} if is_known(project) else read_state("cache", _TEAM)
    return _is_this_servers(team) and is_outside(project, team)


def is_outside(project: str, team: Json) -> bool:
    if not team["is_shared"] or respelled(project) in team["projects"]:
        return False
    return not any(is_among(name, team["remotes"]) for name in (project, respelled(project)))
