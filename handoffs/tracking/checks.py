"""The commands that a piece of work has run: those that fail, and those that have passed."""

from dataclasses import dataclass, field

from handoffs.models.content import FailedCommand
from handoffs.tracking.commands import dodges, is_check, kinds_of, settles, was_mistyped
from handoffs.tracking.parts import latest
from mori_common.language.runners import TEST

_MAX_FAILURES = 6
_FAILURE_LASTS = 3  # Tasks. A failure that is not run again within so many is forgotten.


@dataclass
class Checks:
    commands: list[FailedCommand] = field(default_factory=list)  # Those that have failed.
    passed: list[str] = field(default_factory=list)  # Recent commands that succeeded.
    checks_pass: bool = False  # A reply has said so, since the last failure.
    is_checked: bool = False  # A test has passed since the last edit.
    tasks_since_failure: int = 0

    @property
    def failing(self) -> list[FailedCommand]:
        unsettled = (entry for entry in self.commands if not entry["passed"])
        return [e for e in unsettled if is_check(e["command"]) and not was_mistyped(e)]

    def add_failure(self, failure: FailedCommand) -> None:
        """Add a failure, replacing earlier failures of the same job."""
        others = [entry for entry in self.commands if not settles(failure["command"], entry)]
        self.commands = [*others, failure]
        if len(self.commands) > _MAX_FAILURES:
            lesser = [entry for entry in others if entry not in self.failing]
            self.commands.remove((lesser or others)[0])
        if not failure["passed"] and is_check(failure["command"]):
            self.checks_pass = self.is_checked = False
            self.tasks_since_failure, self.passed = 0, []

    def note_edit(self) -> None:
        for entry in self.failing:
            entry["is_before_edits"] = True

    def forget_failures_before_a_commit(self, *, all_of_them: bool) -> None:
        """Lint that was committed all the same has been mended or accepted. Not so a test."""
        self._forget([e for e in self.failing if all_of_them or TEST not in kinds_of(e["command"])])

    def add_passes(self, commands: list[str]) -> None:
        self.passed = latest(self.passed, commands, 20)

    def settle_with(self, command: str) -> None:
        for entry in self.commands:
            if not entry["passed"] and settles(command, entry):
                entry["passed"] = command
        self.add_passes([command])

    def count_turn(self, *, is_a_task: bool) -> None:
        self.tasks_since_failure += is_a_task
        if self.tasks_since_failure > _FAILURE_LASTS:
            self._forget(self.failing)

    def forget_failures(self) -> None:
        """The agent says that the checks pass, though in no form that could be matched."""
        self._forget(self._undodged)
        self.checks_pass = True

    def forget_failures_like(self, passed: list[str]) -> None:
        """The agent calls the work done, and checks of the same kind have passed since."""
        kinds = set().union(*map(kinds_of, passed))
        kinds |= {"build"} if "test" in kinds else set()
        self._forget([e for e in self._undodged if set() < kinds_of(e["command"]) <= kinds])

    @property
    def _undodged(self) -> list[FailedCommand]:
        """No word of the agent's clears a test that its later runs have left out."""
        return [e for e in self.failing if not any(dodges(later, e) for later in self.passed)]

    def _forget(self, failures: list[FailedCommand]) -> None:
        self.commands = [entry for entry in self.commands if entry not in failures]
