from dreaming.distillers.base import Finding, Segment


def worth_of(finding: Finding, segment: Segment) -> float:
    return finding.confidence
