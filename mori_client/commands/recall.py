"""`mori recall` and `mori usage`: what would be recalled, and what has been."""

import os
import sys
from contextlib import suppress

from mori_client.commands.common import place_of, project_of, up_to_date_server
from mori_client.hooks.recall.canon_cache import refresh_canon
from mori_client.hooks.recall.for_failures import for_failure
from mori_client.hooks.recall.offline import recall_offline
from mori_client.hooks.recall.telling import MAX_MEMORIES
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, ago, show
from mori_common.language.relevance import CONTEXT_CHARACTERS, QUESTION_CHARACTERS, THRESHOLD
from mori_common.redaction import scrub
from mori_common.text import count, one_line, wrap_injected
from mori_common.types import Candidate, CanonEntry

_SHOWN = 15


def register(commands: Commands) -> None:
    parser = add_command(commands, "recall", recall, project=True, data=True)
    parser.add_argument("words", nargs="+", metavar="TEXT", help="a prompt, or a command's output")
    parser.add_argument("--failed", metavar="COMMAND", help="the text is this command's error")
    parser.add_argument("--after", default="", metavar="TEXT", help="the prompt before it")
    parser.add_argument("--explain", action="store_true", help="show scores, and near misses")
    add_command(commands, "usage", usage, project=True, data=True)


def recall(options: Options) -> None:
    """Print the approved memories and precedents that a prompt here would bring. A session is not
    told those that it has had already, in its brief or an instruction file."""
    if options.failed:
        return _recall_for_failure(options)
    patterns = Workspace(os.getcwd()).policy().redact
    question = {
        "project": project_of(options),
        "text": scrub(" ".join(options.words), QUESTION_CHARACTERS, patterns),
        "previous": scrub(options.after, CONTEXT_CHARACTERS, patterns),
        "explain": options.explain,
        "precedents": True,
        **place_of(options),
    }
    try:
        answer = Server.configured(timeout=10).post("/api/recall", question)
    except ServerError as error:
        if not error.may_pass:
            raise
        print(f"{error} This is from the local copy, by words alone.", file=sys.stderr)
        answer = {
            "memories": recall_offline(question, explain=options.explain),
            "threshold": THRESHOLD,
        }
    told = [each for each in answer["memories"] if each["score"] > answer["threshold"]]
    told = told[:MAX_MEMORIES]
    lines = [f"{_line(each)}\n{_why(each)}" if options.explain else _line(each) for each in told]
    if precedents := [each["text"] for each in answer.get("precedents", [])]:
        lines += ["Precedents, unless their files are gone from the checkout:", *precedents]
    lines = lines or ["Nothing would be recalled."]
    if options.explain and (missed := answer["memories"][len(told) :]):
        lines.append(
            f"\nNot told, since only the best {MAX_MEMORIES} over {answer['threshold']} are:"
        )
        lines += [
            f"- {one_line(each['title'], 80)} {each['label']}\n{_why(each)}" for each in missed
        ]
    text = _as_injected("\n".join(lines)) if told or precedents else "\n".join(lines)
    return show(options, answer if options.explain else {**answer, "memories": told}, text)


def _recall_for_failure(options: Options) -> None:
    """Searches the local canon cache, as a hook does. There are no scores to explain."""
    project, folder = project_of(options), place_of(options).get("path", "")
    with suppress(ServerError):
        refresh_canon(Server.configured(timeout=10), project)
    found = for_failure(project, folder, options.failed, " ".join(options.words))
    text = _as_injected("\n".join(map(_line, found))) if found else "Nothing would be recalled."
    show(options, {"memories": found}, text)


def _as_injected(text: str) -> str:
    """Marks output that is not for a terminal, so that it is not captured from an agent."""
    return text if sys.stdout.isatty() else wrap_injected(text)


def _line(found: CanonEntry) -> str:
    doubt = f"[STALE? {found['doubt']}] " if found["doubt"] else ""
    return f"- {doubt}{found['text']} {found['label']}"


def _why(found: Candidate) -> str:
    signals = dict(found["explain"])
    words = ", ".join(signals.pop("words")) or "none"
    parts = ", ".join(f"{name} {value}" for name, value in signals.items())
    return f"    score {found['score']} from {parts}; words in common: {words}"


def usage(options: Options) -> None:
    """Show how this project's canon has been used, and what has never been recalled."""
    answer = up_to_date_server().get("/api/usage", project=project_of(options))
    lines = [f"{use['label']}: {use['times']:,}" for use in answer["uses"]] or ["Nothing told yet."]
    if recalled := [row for row in answer["memories"] if row["recalled"]]:
        lines += ["", "Most recalled:"]
        lines += [f"{row['recalled']:>6}  {row['name']}" for row in recalled[:_SHOWN]]
    if never := answer["never_recalled"]:
        total = count(answer["never_recalled_count"], "memory", "memories")
        lines += ["", f"Never recalled, opened or called helpful ({total}), oldest first:"]
        lines += [f"  {row['name']}, from {ago(row['created_at'])}" for row in never[:_SHOWN]]
    show(options, answer, "\n".join(lines))
