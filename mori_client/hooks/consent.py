"""Before a repository is named to the server: is it the team's, or has its user agreed?"""

import os

from mori_client import server_rules
from mori_client.config import load_config
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.types import Json


class AwaitsConsent(ClientError):
    pass


class Consent:
    """Asks the server once at most, and only for a project that this machine does not know."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._team: Json = {}
        self._choices = load_config().get("capture", {})
        self._withdrawn: dict[tuple[str, str], bool] = {}

    def is_withdrawn(self, project: str, folder: str) -> bool:
        """Whether `mori project disable` was run in that folder after an event was captured."""
        if (project, folder) not in self._withdrawn:
            may_be = False in self._choices.values() and os.path.isdir(folder)
            here = Workspace(folder, forgiving=True) if may_be else None
            chosen = (
                here.choice() if here and here.project == project else self._choices.get(project)
            )
            self._withdrawn[project, folder] = chosen is False
        return self._withdrawn[project, folder]

    def is_awaited(self, project: str) -> bool:
        if self._choices.get(project) or server_rules.is_known(project):
            return False
        if not self._team:
            answer = self._server.get(server_rules.ROUTE)
            if not (isinstance(answer, dict) and "is_shared" in answer):
                raise ServerError(f"{self._server.url} did not answer like a Mori server.")
            server_rules.keep_team(answer)
            self._team = answer
        return server_rules.is_outside(project, self._team)

    def require(self, project: str, *, is_chosen: bool) -> None:
        if not is_chosen and self.is_awaited(project):
            raise AwaitsConsent(project)


def consent_notice(project: str) -> str:
    return (
        f"Mori captures nothing here: {project} is not among the team's repositories."
        " `mori project enable` captures it, in a project that only you and the server's admins"
        " can see; `mori project join` asks to join a teammate's;"
        " `mori project disable` stops this notice."
    )
