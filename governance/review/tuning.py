"""What a project's own approvals and rejections say about the worth of its next proposals."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from governance.models import Proposal

THRESHOLD = 0.4  # Below this chance of being worth keeping, what a dream found is a lead.
_DECISIONS = 500  # The latest; a team's taste changes.
_PENALTY = 3.0  # How many decisions it takes to move a weight: about this many times four.
_MOST_LIFT = 1.0  # Log-odds. Reviewers see only the best, so approvals overrate the rest.
# A proposal that is rejected for these reasons was still the right kind of thing.
_NO_VERDICT = (Proposal.Reason.DUPLICATE, Proposal.Reason.STALE)


@dataclass(frozen=True)
class Example:
    signals: Collection[str]
    log_odds: float  # The prior, before tuning.
    kept: bool


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))


def log_odds_of(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))


def _fit_corrections(examples: Sequence[Example]) -> dict[str, float]:
    """What to add for each signal, by ridge logistic regression."""
    names = sorted({name for example in examples for name in example.signals})
    if not names:
        return {}
    x = np.array([[name in e.signals for name in names] for e in examples], dtype=float)
    expected, kept = np.array([(e.log_odds, e.kept) for e in examples]).T
    corrections = np.zeros(len(names))
    for _ in range(50):
        chances = 1 / (1 + np.exp(-(expected + x @ corrections)))
        slope = x.T @ (chances - kept) + _PENALTY * corrections
        curvature = (x.T * (chances * (1 - chances))) @ x + _PENALTY * np.eye(len(names))
        step = np.linalg.solve(curvature, slope)
        corrections -= step / max(np.abs(step).max() * 2, 1)  # Newton's method, in short steps.
        if np.abs(step).max() < 1e-4:
            break
    return dict(zip(names, corrections.tolist(), strict=True))


@dataclass(frozen=True)
class Tuning:
    corrections: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, project_id: int | None) -> "Tuning":
        decided = Proposal.objects.filter(
            project=project_id, status__in=[Proposal.Status.APPROVED, Proposal.Status.REJECTED]
        )
        latest = decided.cards().exclude(reason__in=_NO_VERDICT).order_by("-pk")[:_DECISIONS]
        examples = [
            Example(signals, log_odds_of(prior), status == Proposal.Status.APPROVED)
            for signals, prior, status in latest.values_list("signals", "prior", "status")
            if signals
        ]
        return cls(_fit_corrections(examples))

    def worth(self, prior: float, signals: Collection[str]) -> float:
        """The chance that this project's reviewers would keep it."""
        lift = sum(self.corrections.get(signal, 0) for signal in signals)
        return chance(log_odds_of(prior) + min(lift, _MOST_LIFT))


def rerank(project_id: int) -> None:
    tuning = Tuning.of(project_id)
    undecided = Proposal.objects.undecided().filter(project=project_id)
    proposals = [p for p in undecided.only("prior", "signals") if p.signals]
    for proposal in proposals:
        proposal.worth = tuning.worth(proposal.prior, proposal.signals)
    Proposal.objects.bulk_update(proposals, ["worth"], batch_size=200)
