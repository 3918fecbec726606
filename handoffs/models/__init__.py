from handoffs.models.handoffs import Digest, Handoff, HandoffQuerySet, HandoffStep

__all__ = ["Digest", "Handoff", "HandoffQuerySet", "HandoffStep"]
