"""A verdict as text, JSON, SARIF, a forge's annotations, or Markdown."""

import json
import re
from dataclasses import asdict
from urllib.parse import quote

from mori_client.gate.guarding import Touched
from mori_client.gate.results import REFUSED, WAIVED, WARNING, Finding, GateResult
from mori_common import VERSION
from mori_common.home import fingerprint
from mori_common.text import clean, count, one_line
from mori_common.types import Json

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {REFUSED: "error", WARNING: "warning", WAIVED: "notice"}
_MOST_LISTED = 50  # In Markdown, which a forge cuts off.


def as_text(verdict: GateResult) -> str:
    lines = [f"{each.level}: {each.text}" for each in verdict.findings]
    lines += [f"stale: {_staleness(each)}" for each in verdict.canon if each.gone]
    return "\n".join([*lines, *verdict.notes, _conclusion(verdict)])


def _conclusion(verdict: GateResult) -> str:
    if verdict.error:
        return f"Could not decide: {one_line(clean(verdict.error), 1_000)}"
    checked = []
    if verdict.playbooks:
        playbooks = count(len(verdict.playbooks), "playbook")
        checked.append(f"{count(len(verdict.lockfiles), 'lockfile')} against {playbooks}")
    if verdict.guards or not checked:
        files = count(verdict.changed_files, "changed file")
        checked.append(f"{files} against {count(verdict.guards, 'guard')}")
    return f"{'Passed' if verdict.result == 'pass' else 'Refused'}: {', and '.join(checked)}."


def _staleness(memory: Touched) -> str:
    said = f"{memory.title} ({memory.memory}) cites {', '.join(memory.gone)}, which this removes."
    return one_line(clean(said), 1_000)


def as_json(verdict: GateResult) -> str:
    return json.dumps({"result": verdict.result, **asdict(verdict)}, indent=2)


def as_markdown(verdict: GateResult) -> str:
    sections = {
        "Rules that it breaks": [f"{f.level.capitalize()}: {f.text}" for f in verdict.findings],
        "Memory that it makes stale": [_staleness(each) for each in verdict.canon if each.gone],
        "Memory about the files that it changes": [
            f"{each.title} ({each.memory}): {', '.join(each.files[:3])}"
            + f" and {len(each.files) - 3} more" * (len(each.files) > 3)
            for each in verdict.canon
            if not each.gone
        ],
    }
    parts = ["## Mori", *map(_inert, [_conclusion(verdict), *verdict.notes])]
    for heading, items in ((heading, items) for heading, items in sections.items() if items):
        more = [f"And {len(items) - _MOST_LISTED} more."] * (len(items) > _MOST_LISTED)
        listed = "\n".join(f"- {_inert(item)}" for item in (*items[:_MOST_LISTED], *more))
        parts += [f"### {heading}", listed]
    return "\n\n".join(parts)


def _inert(text: str) -> str:
    """Code spans stay. Nothing else can become a link, an image, HTML or a mention."""
    return re.sub(
        r"(`[^`]+`)|(@)|[\\`*_\[\]<>&#~|!]",
        lambda found: found[1] or ("@<!-- -->" if found[2] else f"\\{found[0]}"),
        one_line(clean(text), 1_200),
    )


def as_github(verdict: GateResult) -> str:
    """Workflow commands, which GitHub shows on the lines of a pull request."""
    lines = [
        f"::{_LEVELS[each.level]} file={_escaped(each.path, ':,')},line={each.line},"
        f"title={_escaped(f'Mori {each.rule}', ':,')}::{_escaped(each.text)}"
        for each in verdict.findings
    ]
    ending = f"::error::{_escaped(_conclusion(verdict))}" if verdict.error else _conclusion(verdict)
    return "\n".join([*lines, *verdict.notes, ending])


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda sign: f"%{ord(sign[0]):02X}", text)


def as_gitlab(verdict: GateResult) -> str:
    """A Code Quality report."""
    severities = {REFUSED: "blocker", WARNING: "minor", WAIVED: "info"}
    issues = [
        {
            "description": each.text,
            "check_name": each.rule,
            "fingerprint": fingerprint(each.text),
            "severity": severities[each.level],
            "location": {"path": each.path, "lines": {"begin": each.line}},
        }
        for each in verdict.findings
    ]
    return json.dumps(issues, indent=2)


def as_sarif(verdict: GateResult) -> str:
    # A waived breach is no result: GitHub ignores `suppressions`, and would open an alert for it.
    notices = [("note", each.text) for each in verdict.findings if each.level == WAIVED]
    notices += [("error", verdict.error)] if verdict.error else []
    invocation = {
        "executionSuccessful": not verdict.error,
        "toolExecutionNotifications": [
            {"level": level, "message": {"text": text}} for level, text in notices
        ],
    }
    abouts = {name: f"The playbook {name}" for name in verdict.playbooks}
    abouts |= {each.rule: each.about for each in verdict.findings}
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in abouts.items()]
    run = {
        "tool": {"driver": {"name": "mori gate", "version": VERSION, "rules": rules}},
        "invocations": [invocation],
        "results": [_sarif_result(each) for each in verdict.findings if each.level != WAIVED],
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: Finding) -> Json:
    uri = quote(finding.path, errors="surrogateescape")
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.level],
        "message": {"text": finding.text},
        "locations": [{"physicalLocation": place}],
        "suppressions": [],
    }


FORMATS = {
    "text": as_text,
    "json": as_json,
    "sarif": as_sarif,
    "github": as_github,
    "gitlab": as_gitlab,
    "markdown": as_markdown,
}
