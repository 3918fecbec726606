from datetime import UTC, datetime, timedelta

from tests.support.server import SHOP, event

REPORT = "The ERP export spills rows when a description has a comma. Fix the CSV writer's quoting."
RULING = (
    "No, only zero-padded part numbers get the formula form, because the ERP strips their zeros."
    " Everything else in the CSV export must use minimal quoting, and rows must end in CRLF."
)
RECAP = (
    "Settled: the ERP export's CSV writer quotes a description only if it has a comma, never"
    " otherwise; part numbers use the formula form; rows always end in CRLF."
)
TALK = [
    "The CSV export to the ERP mangles rows: a comma in a description spills into the next column.",
    "I would quote every field in the writer.",
    RULING,
    RECAP,
]


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def converse(person, texts=TALK, session="earlier", project=SHOP, edits=(), **more):
    """Prompts and replies in turn, the edits before the last of them, and then a dream."""
    place = {"session": session, "project": project, **more}
    events = [event(text, ("prompt", "reply")[n % 2], **place) for n, text in enumerate(texts)]
    edited = [event("", "tool", tool="Edit", edited=True, files=[f], **place) for f in edits]
    person.capture(*events[:-1], *edited, events[-1], event("", "session_end", **place))
    return person.post("/api/dream/run", wait=1)


def told(person, prompt=REPORT, session="now", project=SHOP):
    question = {"text": prompt, "project": project, "session_id": session, "precedents": True}
    return person.post("/api/recall", question)["precedents"]


def told_text(person, *arguments, **options):
    return "\n".join(each["text"] for each in told(person, *arguments, **options))
