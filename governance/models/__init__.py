from governance.models.access import ApiKey, ExternalIdentity, Grant, Invitation, Membership, Replay
from governance.models.gate import GateRun, InstalledPack, Publisher, Waiver
from governance.models.notifications import Channel
from governance.models.review import Flag, Proposal
from governance.models.team import Announcement, Device

__all__ = [
    "Announcement",
    "ApiKey",
    "Channel",
    "Device",
    "ExternalIdentity",
    "Flag",
    "GateRun",
    "Grant",
    "InstalledPack",
    "Invitation",
    "Membership",
    "Proposal",
    "Publisher",
    "Replay",
    "Waiver",
]
