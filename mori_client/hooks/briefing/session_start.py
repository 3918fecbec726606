"""Fetches the brief at a session's start, within a hard time limit."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from mori_client import server_rules
from mori_client.capture_policy import CapturePolicy
from mori_client.copies import forget_project
from mori_client.hooks.anchors.checking import AnchorCheck
from mori_client.hooks.briefing.git_status import Survey
from mori_client.hooks.consent import AwaitsConsent, Consent, consent_notice
from mori_client.hooks.recall.canon_cache import Canon, refresh_canon
from mori_client.hooks.spool import files
from mori_client.hooks.spool.drainer import flush
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.home import failed_writes, read_state, write_state
from mori_common.text import BRIEF_OPEN, count, one_line, wrap_injected
from mori_common.types import Json

WAIT_SECONDS = 1.7  # With the interpreter's start, the agent waits two seconds at most.
_FLUSH_SECONDS = 0.7
_ANCHOR_SECONDS = 0.5
_CANON_AT_ONCE = 1_000  # The drainer fetches the rest.
_WARNING_BYTES = 400  # The server leaves this much of a brief's budget for the client's warning.


@dataclass(frozen=True)
class Briefing:
    text: str
    outcome: str  # "fresh", "cached" or "none": tells the server whether its offer arrived.
    handoff: str = ""
    warning: str = ""
    messages: tuple[str, ...] = ()
    told: tuple[tuple[int, int], ...] = ()  # Each memory's id and version.
    findings: tuple[Json, ...] = ()  # About anchors: see `AnchorCheck.report`.
    other_handoffs: int = 0
    precedents: tuple[int, ...] = ()


def fetch_briefing(workspace: Workspace, policy: CapturePolicy, request: Json) -> Briefing:
    outcome: list[Json | ClientError] = []

    def ask() -> None:
        try:
            outcome.append(_ask_server(workspace, policy, request))
        except ClientError as error:
            outcome.append(error)

    # A thread, because no socket timeout covers a slow name lookup or a dripping reply.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(WAIT_SECONDS)
    answer = outcome[0] if outcome else ClientError("The server did not answer in time.")
    if isinstance(answer, AwaitsConsent) or (
        isinstance(answer, ClientError) and policy.awaits_consent
    ):
        return _only_a_warning(consent_notice(workspace.project), "That is for the user to choose.")
    if isinstance(answer, ServerError) and answer.is_refusal:
        forget_project(workspace.project)
    if isinstance(answer, ClientError):
        return _from_cache(workspace, one_line(str(answer), 160))

    if answer["keeps_spelling"]:
        with suppress(OSError):  # The server says so again next time.
            workspace.link(workspace.plain_spelling, spelling=workspace.plain_spelling)
    server_rules.keep_policy(workspace.project, answer["policy"])
    if answer["reusable_text"]:
        brief = {
            "text": answer["reusable_text"],
            "told": answer["reusable_told"],
            "at": time.time(),
        }
        write_state(brief, "cache", workspace.cache_name("brief"))
    warning = ""
    if workspace.untrusted_claim:
        warning = "Mori ignores the project that this folder names, until `mori project trust`."
    text, messages = _with_warning(answer["text"], warning), tuple(answer["messages"])
    told, findings = tuple(answer["told"]), tuple(answer["findings"])
    rest = answer["other_handoffs"], tuple(answer.get("precedents", ()))
    return Briefing(text, "fresh", answer["handoff"], warning, messages, told, findings, *rest)


def fetch_canon(workspace: Workspace, policy: CapturePolicy) -> None:
    """Only the local copy, within the same time limit."""

    def ask() -> None:
        with suppress(ClientError, OSError):
            server = Server.configured(timeout=WAIT_SECONDS)
            Consent(server).require(workspace.project, is_chosen=policy.is_chosen)
            refresh_canon(server, workspace.project, limit=_CANON_AT_ONCE)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(WAIT_SECONDS)


def _ask_server(workspace: Workspace, policy: CapturePolicy, request: Json) -> Json:
    server = Server.configured(timeout=WAIT_SECONDS)
    Consent(server).require(workspace.project, is_chosen=policy.is_chosen)
    # The previous agent's last events may still be here, and the handoff is made from them.
    with suppress(ServerError, OSError):  # It may refuse events and still give a brief.
        flush(server, deadline=time.monotonic() + _FLUSH_SECONDS, git_timeout=0.3)
    findings, anchored = [], _next_of_a_large_canon(workspace.project)
    try:
        canon = refresh_canon(server, workspace.project, limit=_CANON_AT_ONCE)
    except OSError as error:
        failed_writes[:] = [error]
    else:
        if workspace.checkout:
            anchored = anchored or canon.anchored()
            findings = AnchorCheck(workspace.checkout, _ANCHOR_SECONDS).report(anchored)
            doubted = {memory["id"] for memory in anchored if memory["doubt"]}
            findings = [f for f in findings if f["gone"] or "moved" in f or f["id"] in doubted]
    body = {**workspace.origin(), **request, "path": workspace.subfolder, "anchors": findings}
    survey = Survey(workspace if request["reason"] != "compact" else None)
    answer = server.post("/api/sessions/start", {**body, **survey.facts, **workspace.kin()})
    survey.note_as_reported()
    return {**answer, "findings": findings}


def _next_of_a_large_canon(project: str) -> list[Json]:
    """From the copy that is here, since a start has time to fetch only the first of a new one."""
    canon = Canon(project)
    return canon.anchored() if canon.size > _CANON_AT_ONCE else []


def _from_cache(workspace: Workspace, cause: str) -> Briefing:
    cached = read_state("cache", workspace.cache_name("brief"))
    waiting = count(files.events_in(files.waiting()), "event")
    warning = f"Mori warning: {cause} {waiting} kept to send later."
    if not cached:
        return _only_a_warning(warning, "See `mori doctor`.")
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(cached["at"]))
    note = f"{warning} This brief is cached, from {when}, and has no handoff yet."
    told = tuple(cached.get("told", ()))
    return Briefing(_with_warning(cached["text"], note), "cached", warning=warning, told=told)


def _only_a_warning(warning: str, for_the_agent: str) -> Briefing:
    return Briefing(wrap_injected(f"{warning} {for_the_agent}"), "none", warning=warning)


def _with_warning(brief: str, warning: str) -> str:
    line = warning.encode()[:_WARNING_BYTES].decode(errors="ignore")
    return brief.replace(BRIEF_OPEN, f"{BRIEF_OPEN}\n{line}", 1) if line else brief
