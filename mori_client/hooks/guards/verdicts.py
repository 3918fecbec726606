"""What is done about a call that breaks guards, and the event that records it."""

from __future__ import annotations

from mori_client.hooks.guards import reasons
from mori_client.hooks.guards.state import GuardState
from mori_client.hooks.recall.canon_cache import want_refresh
from mori_common.guards.matching import ASK, WARN, action_of
from mori_common.text import wrap_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from mori_client.capture_policy import CapturePolicy
    from mori_client.hooks.guards.breaches import Breach
    from mori_client.hooks.recall.canon_cache import Canon
    from mori_client.workspace import Workspace
    from mori_common.guards.calls import Call
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json


class Verdict:
    def __init__(
        self,
        harness: Harness,
        session: Json,
        workspace: Workspace,
        canon: Canon,
        breaches: list[Breach],
        *,
        edits_first: bool,
    ) -> None:
        self._harness, self._session, self._canon = harness, session, canon
        self._workspace = workspace
        self._state = state = GuardState(session["id"])
        passed = [] if edits_first else state.passed
        self._breaches = [each for each in breaches if each[0]["guard"].get("after") not in passed]
        self._outcomes: list[str] = []

    def answer(self, name: str, *, is_asked: bool) -> str:
        """`is_asked`: the user will be asked about this call anyway, so a warning has to wait."""
        harness, state, answer = self._harness, self._state, ""
        standing = [each for each in self._breaches if not state.has_leave(each[0]["id"])]
        binding = [each for each in standing if action_of(each[0]) != WARN]
        if binding and not (harness.can_ask and all(action_of(each[0]) == ASK for each in binding)):
            where = {"project": self._workspace.project, "folder": self._workspace.folder}
            earlier = state.unanswered
            code = state.note_stop(versions_of(binding), harness=harness.name, **where)
            self._outcomes = [f"stopped {each}" for each in state.unanswered]
            self._outcomes += [f"retried {each}" for each in earlier if each in state.unanswered]
            self._outcomes += [f"changed-way {e}" for e in earlier if e not in state.unanswered]
            state.save()
            reason = reasons.refusal(self._canon, binding, code)
            return harness.render_refusal(name, wrap_injected(reason))
        for each, _ in self._breaches:
            state.spend_leave(each["id"])
        if binding:
            self._outcomes = outcomes("asked", binding)
            answer = harness.render_refusal(
                name, reasons.question(self._canon, standing), asks=True
            )
        elif standing:
            self._outcomes, warning = (
                outcomes("warned", standing),
                reasons.warning(self._canon, standing),
            )
            if harness.warns_before and not is_asked:
                answer = harness.render(name, wrap_injected(warning), "")
            else:
                state.notes = [*dict.fromkeys([*state.notes[-2:], warning])]
        state.save()
        return answer

    def report(self, call: Call, policy: CapturePolicy) -> None:
        subject = call.line or " ".join(dict.fromkeys(path for _, path in self._breaches))
        if self._outcomes:
            report(self._outcomes, subject, self._session, self._workspace, policy)


def versions_of(breaches: Iterable[Breach]) -> dict[int, int]:
    return {binding["id"]: binding["version"] for binding, _ in breaches}


def outcomes(outcome: str, breaches: Iterable[Breach]) -> list[str]:
    return [f"{outcome} {pk}:{version}" for pk, version in versions_of(breaches).items()]


def report(
    found: list[str], subject: str, session: Json, workspace: Workspace, policy: CapturePolicy
) -> None:
    """As an event, so that it reaches the server however long that is down."""
    from mori_client.hooks.background import wake_drainer
    from mori_client.hooks.capture.events import admit, record
    from mori_common.redaction.secret_files import without_secret_contents

    event: HookEvent = {"kind": "tool", "tool": "Mori guard", "input": subject, "guards": found}
    as_if_run = without_secret_contents({**event, "shell": True, "text": ""})
    event["input"] = as_if_run.get("input", subject)
    event["text"] = f"{found[0].partition(' ')[0].capitalize()}."
    try:
        want_refresh(workspace.project)  # In case the guard has been retired since the last prompt.
        if policy.enabled:
            is_shown = admit(event, workspace, policy)
            record(event if is_shown else {**event, "input": ""}, session, workspace, policy)
        wake_drainer()
    except OSError:  # The guard still holds.
        return
