"""`mori doctor`: what works, what does not, and the fix."""

import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from mori_client.commands.common import current_policy
from mori_client.config import load_config
from mori_client.copies import forget_project
from mori_client.hooks.consent import consent_notice
from mori_client.hooks.dreams import own_agent
from mori_client.hooks.spool import backlog, files, holding
from mori_client.hooks.spool.drainer import flush
from mori_client.hooks.unwritable_home import home_trouble
from mori_client.install import codex_trust
from mori_client.install.bundle import copy_is_current
from mori_client.install.wiring import Wiring
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, ago, own_command, show
from mori_common.errors import ClientError
from mori_common.harnesses import NAMES, get_harness
from mori_common.home import home_path, read_state
from mori_common.text import count
from mori_common.types import Json


@dataclass(frozen=True)
class Finding:
    check: str
    status: str  # "ok", "note" or "problem".
    detail: str
    fix: str = ""


def register(commands: Commands) -> None:
    add_command(commands, "doctor", doctor, data=True)


def doctor(options: Options) -> int:
    """Check the server, the key, each agent's wiring, the spool, dreams and handoffs. Exits 1
    if something needs mending, and names the fix."""
    findings: list[Finding] = []
    checks = {"server": _server, "project": _project, "split project": _split, "agents": _agents}
    for name, check in checks.items():
        try:
            findings.extend(check())
        except ClientError as error:
            findings.append(Finding(name, "problem", str(error)))
    findings.extend(_spool())
    lines = []
    for finding in findings:
        lines.append(f"{finding.status:<8}{finding.check}: {finding.detail}")
        lines += [f"{'':<8}fix: {finding.fix}"] if finding.fix else []
    healthy = all(finding.status != "problem" for finding in findings)
    show(options, {"ok": healthy, "checks": [asdict(f) for f in findings]}, "\n".join(lines))
    return 0 if healthy else 1


def _server() -> Iterator[Finding]:
    try:
        server = Server.configured(timeout=5)
        caller = server.get("/api/whoami")
    except ServerError as error:
        if error.status == 401:
            yield Finding(
                "key", "problem", str(error), "if it cannot be revived, ask for a new one"
            )
        else:
            fix = f"run `mori up` on the server's machine, or `{own_command()} connect URL` here"
            yield Finding("server", "problem", str(error), fix)
        return
    yield Finding("server", "ok", f"{server.url}, version {caller['version']}")
    key = f"{caller['key']} ({caller['role']}), owned by {caller['user']}"
    if caller["role"] != "write":
        yield Finding("key", "problem", key, "agents need a write key: `mori connect` with one")
    else:
        yield Finding("key", "ok", key)
        flush(server, deadline=time.monotonic() + 5)

    status = server.get("/api/status")
    if status["key_warning"]:
        yield Finding("key", "note", status["key_warning"])
    yield Finding("last event", "ok", ago(status["last_event_at"]))
    dream = status["dream"]
    summary = f"{ago(dream['last_run_at'])}; {count(dream['backlog'], 'session')} waiting"
    if dream["last_error"]:
        fix = "mend the cause, then run `mori dream`"
        yield Finding("last dream", "problem", f"{summary}; {dream['last_error']}", fix)
    else:
        yield Finding("last dream", "ok", summary)
    yield from _who_dreams(dream)
    yield Finding("search", "ok", status["search"])
    for handoff in status["undelivered_handoffs"]:
        detail = f"{handoff['id']} in {handoff['project']}: {handoff['status']}"
        yield Finding("handoff", "note", detail, f"mori handoff show {handoff['id']}")


def _who_dreams(dream: Json) -> Iterator[Finding]:
    chosen, today = own_agent.settings(), own_agent.state()
    if not dream["distiller"].startswith("local ("):
        yield Finding("who dreams", "ok", f"the server, with {dream['distiller']}")
        return
    if not chosen:
        advice = f"your own agent finds more: {own_command()} install --dream"
        yield Finding("who dreams", "ok", f"the server, with no model; {advice}")
        return
    used = f"{today['calls']} of {count(chosen['calls_a_day'], 'call')}"
    used += f" and {count(today['tokens'], 'token')}"
    detail = f"{get_harness(chosen['agent']).title}, on this machine; today {used}"
    if today.get("error"):
        again = time.strftime("%H:%M", time.localtime(today["rests_until"]))
        fix = (
            f"it tries again after {again}, or on `mori dream`; after a day the server's judge does"
        )
        yield Finding("who dreams", "note", f"{detail}; {today['error']}", fix)
    else:
        yield Finding("who dreams", "ok", detail)


def _project() -> Iterator[Finding]:
    workspace = Workspace(os.getcwd())
    policy = current_policy(workspace)
    if workspace.trouble and not policy.is_opted_out:
        yield Finding("project", "problem", workspace.trouble)
    elif policy.awaits_consent:
        yield Finding("project", "note", consent_notice(workspace.project))
    elif not (policy.allowed_here and _kin_of(workspace).get("is_refused")):
        yield Finding(
            "project", "ok", workspace.project + " (capture is off)" * (not policy.enabled)
        )
    else:
        forget_project(workspace.project)
        fix = "`mori project join`, or `mori project disable`"
        yield Finding("project", "problem", f"{workspace.project} is not open to this key", fix)
    if policy.slip:
        yield Finding("project", "note", policy.slip)
    if claim := workspace.untrusted_claim:
        detail = f"this repository's marker names {claim}, which is ignored"
        yield Finding("project", "note", detail, "if that is right: `mori project trust`")


def _kin_of(workspace: Workspace) -> Json:
    try:
        question = {**workspace.origin(), **workspace.kin()}
        return dict(Server.configured(timeout=5).post("/api/projects/relatives", question))
    except ClientError:
        return {}  # The check of the server has said why.


def _split() -> Iterator[Finding]:
    """Other projects that seem to hold this same work, such as under an earlier remote."""
    workspace = Workspace(os.getcwd(), forgiving=True)
    kin = _kin_of(workspace) if workspace.policy().allowed_here else {}
    for relative in kin.get("relatives", []):
        fix = f"`{relative['command']}`, for this machine; or an admin merges them, under Projects"
        check = "project" if relative["how"] == "enclosing" else "split project"
        yield Finding(check, "note", relative["text"], fix)


def _agents() -> Iterator[Finding]:
    installed, command = load_config().get("installed", []), own_command()
    if not installed:
        yield Finding("agents", "problem", "none is wired", f"{command} install")
    elif not copy_is_current():
        detail = "hooks run a missing or different version of the client"
        yield Finding("client", "problem", detail, f"{command} install")
    for name in NAMES:
        wiring, fix = Wiring(get_harness(name)), f"{command} install {name}"
        if name in installed:
            yield _wiring(wiring, fix)
        elif wiring.is_present():
            yield Finding(name, "note", "found, but not wired", fix)


def _wiring(wiring: Wiring, fix: str) -> Finding:
    name = wiring.harness.name
    try:
        wiring.plan(wired=True)
    except ClientError as error:
        return Finding(name, "problem", str(error), f"mend that file, then: {fix}")
    if changed := wiring.changed_paths():
        return Finding(name, "problem", f"our entries are missing from {changed[0]}", fix)
    if name == "codex" and not codex_trust.is_trusted(wiring):
        return Finding(
            name, "problem", "its hooks are not trusted, so they never run", f"{fix} --yes"
        )
    return Finding(name, "ok", "wired and trusted" if name == "codex" else "wired")


def _spool() -> Iterator[Finding]:
    status, waiting = read_state("status.json"), files.events_in(files.waiting())
    detail = f"{count(waiting, 'event')} waiting; last sent {ago(status.get('sent_at'))}"
    if waiting and status.get("error"):
        yield Finding("spool", "problem", f"{detail}; {status['error']}", "then: mori flush")
    else:
        yield Finding("spool", "ok", detail)
    if trouble := home_trouble():
        yield Finding("home", "problem", trouble, "free some space, or mend its permissions")
    aside = files.events_in(backlog.set_aside())
    if dropped := max(files.dropped(), aside):
        cause = status.get("rejection") or "the spool was full, or a file was damaged"
        detail = f"{count(dropped, 'event')} dropped, {aside} of them only set aside; last: {cause}"
        fix = f"mend the cause, then `mori flush --retry`; they are in {home_path('set-aside')}"
        reset = f"delete {home_path('dropped')} to reset the count"
        yield Finding("spool", "note", detail, fix if aside else reset)
    if held := sum(map(len, holding.held().values())):
        why = "held until their repository has consent, or its .mori.toml can be read"
        yield Finding("spool", "note", f"{count(held, 'event')} {why}")
    if parked := backlog.parked():
        fix = "connect to it again; or, if it is this one, `mori connect URL --bring-spool`"
        yield Finding(
            "spool", "note", f"{count(len(parked), 'event')} kept for another server", fix
        )
    failure = read_state("hook-failure.json")
    if failure and time.time() - failure["at"] < 86_400:
        detail = f"`{failure['hook']}` failed {ago(failure['at'])}: {failure['cause']}"
        yield Finding("hook", "note", detail)
