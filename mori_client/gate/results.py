"""What one run of the gate found."""

from __future__ import annotations

from dataclasses import dataclass, field

from mori_client.gate.guarding import GuardBreach, Touched
from mori_client.gate.judging import Breach
from mori_common.text import clean, one_line

EXIT_STATUS = {"pass": 0, "refused": 1, "error": 2}
REFUSED, WARNING, WAIVED = "REFUSED", "warning", "waived"


@dataclass(frozen=True)
class Finding:
    """A breach of a playbook or of a guard, as every format shows it."""

    level: str
    rule: str  # The playbook's name, or the memory's handle.
    about: str
    path: str
    line: int
    text: str


@dataclass
class GateResult:
    breaches: list[Breach] = field(default_factory=list)
    lockfiles: list[str] = field(default_factory=list)
    playbooks: list[str] = field(default_factory=list)
    guard_breaches: list[GuardBreach] = field(default_factory=list)
    guards: int = 0
    changed_files: int = 0
    canon: list[Touched] = field(default_factory=list)
    commit: str = ""
    notes: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def findings(self) -> list[Finding]:
        return [*map(_of_a_playbook, self.breaches), *map(_of_a_guard, self.guard_breaches)]

    @property
    def result(self) -> str:
        if self.error:
            return "error"
        return "refused" if any(each.level == REFUSED for each in self.findings) else "pass"


def _of_a_playbook(breach: Breach) -> Finding:
    found = f", but {breach.found}" if breach.found else ""
    approver = f", approved by {breach.approver}" if breach.approver else ", from a file"
    text = _sentence(
        f"{breach.package}@{breach.version} in {breach.lockfile}: {breach.rule}{found}.",
        f"{breach.reason.rstrip('.')}." if breach.reason else "",
        f"(Playbook {breach.playbook}{approver}.)",
        waiver=breach.waiver,
    )
    level, about = WAIVED if breach.waiver else REFUSED, f"The playbook {breach.playbook}"
    return Finding(level, breach.playbook, about, breach.lockfile, 1, text)


def _of_a_guard(breach: GuardBreach) -> Finding:
    place = f"{breach.path}:{breach.line}" if breach.line else breach.path
    rule = one_line(breach.rule, 400)
    text = _sentence(f"{place}: {rule}", f"({breach.memory}. {breach.guard})", waiver=breach.waiver)
    level = WAIVED if breach.waiver else WARNING if breach.is_a_warning else REFUSED
    return Finding(level, breach.memory, one_line(rule, 120), breach.path, breach.line or 1, text)


def _sentence(*parts: str, waiver: str) -> str:
    return one_line(clean(" ".join([*parts, f"Waived {waiver}" if waiver else ""])), 1_000)
