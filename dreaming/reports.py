from memories.content import Content, Evidence


class Proposed(Content, total=False):
    """A proposal in a report: its id and title; or, in a dry run, what it would have said."""

    id: int
    project: str
    evidence: list[Evidence]
