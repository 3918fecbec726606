"""A verdict as text, JSON or SARIF."""

import json
from dataclasses import asdict, dataclass, field
from urllib.parse import quote

from mori_client.gate.judging import Breach
from mori_common import VERSION
from mori_common.text import clean, count, one_line
from mori_common.types import Json

EXIT_STATUS = {"pass": 0, "refused": 1, "error": 2}
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


@dataclass
class GateResult:
    breaches: list[Breach] = field(default_factory=list)
    lockfiles: list[str] = field(default_factory=list)
    playbooks: list[str] = field(default_factory=list)
    commit: str = ""
    notes: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def result(self) -> str:
        if self.error:
            return "error"
        return "refused" if any(not breach.waiver for breach in self.breaches) else "pass"


def sentence(breach: Breach) -> str:
    found = f", but {breach.found}" if breach.found else ""
    approver = f", approved by {breach.approver}" if breach.approver else ", from a file"
    parts = [
        f"{breach.package}@{breach.version} in {breach.lockfile}: {breach.rule}{found}.",
        f"{breach.reason.rstrip('.')}." if breach.reason else "",
        f"(Playbook {breach.playbook}{approver}.)",
        f"Waived {breach.waiver}" if breach.waiver else "",
    ]
    return one_line(clean(" ".join(parts)), 1_000)


def as_text(verdict: GateResult) -> str:
    if verdict.error:
        return f"Could not decide: {one_line(clean(verdict.error), 1_000)}"
    lines = [f"{'waived' if b.waiver else 'REFUSED'}: {sentence(b)}" for b in verdict.breaches]
    checked = (
        f"{count(len(verdict.lockfiles), 'lockfile')} against"
        f" {count(len(verdict.playbooks), 'playbook')}"
    )
    ending = "Passed" if verdict.result == "pass" else "Refused"
    return "\n".join([*lines, *verdict.notes, f"{ending}: {checked}."])


def as_json(verdict: GateResult) -> str:
    return json.dumps({"result": verdict.result, **asdict(verdict)}, indent=2)


def as_sarif(verdict: GateResult) -> str:
    # A waived breach is no result: GitHub ignores `suppressions`, and would open an alert for it.
    notices = [("note", sentence(breach)) for breach in verdict.breaches if breach.waiver]
    notices += [("error", verdict.error)] if verdict.error else []
    invocation = {
        "executionSuccessful": not verdict.error,
        "toolExecutionNotifications": [
            {"level": level, "message": {"text": text}} for level, text in notices
        ],
    }
    rules = [
        {"id": name, "shortDescription": {"text": f"The playbook {name}"}}
        for name in dict.fromkeys(verdict.playbooks)
    ]
    run = {
        "tool": {"driver": {"name": "mori gate", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "results": [_sarif_result(breach) for breach in verdict.breaches if not breach.waiver],
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(breach: Breach) -> Json:
    place = {"artifactLocation": {"uri": quote(breach.lockfile)}, "region": {"startLine": 1}}
    return {
        "ruleId": breach.playbook,
        "level": "error",
        "message": {"text": sentence(breach)},
        "locations": [{"physicalLocation": place}],
        "suppressions": [],
    }


FORMATS = {"text": as_text, "json": as_json, "sarif": as_sarif}
