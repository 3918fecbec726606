from governance.models.access import (
    ApiKey,
    ExternalIdentity,
    Grant,
    Invitation,
    JoinRequest,
    Membership,
    Replay,
)
from governance.models.announcements import Announcement
from governance.models.gate import GateRun, InstalledPack, Publisher, Waiver
from governance.models.review import Flag, Proposal

__all__ = [
    "Announcement",
    "ApiKey",
    "ExternalIdentity",
    "Flag",
    "GateRun",
    "Grant",
    "InstalledPack",
    "Invitation",
    "JoinRequest",
    "Membership",
    "Proposal",
    "Publisher",
    "Replay",
    "Waiver",
]
