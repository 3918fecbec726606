from handoffs.models.handoffs import Digest, Handoff, HandoffQuerySet, HandoffStep
from handoffs.models.messages import Message, MessageQuerySet
from handoffs.models.receipts import BriefReceipt

__all__ = [
    "BriefReceipt",
    "Digest",
    "Handoff",
    "HandoffQuerySet",
    "HandoffStep",
    "Message",
    "MessageQuerySet",
]
