"""`mori hook HARNESS EVENT`. It imports nothing more until it knows that there is work to do."""

from __future__ import annotations

import os
import sys
import time

from mori_client.hooks.unguarded import is_known_to_be_unguarded
from mori_common.errors import ClientError

_WATCHDOG_SECONDS = 3


def run_hook(arguments: list[str]) -> int:
    """Always exits 0. A failure is kept for `mori doctor`, never shown to the host."""
    try:
        _arm_watchdog()
        if len(arguments) != 2 and arguments[2:3] != [";"]:  # See `ending_in_success`.
            raise ClientError("A hook is called as: mori hook HARNESS EVENT")
        given = sys.stdin.buffer.read()
        if not is_known_to_be_unguarded(arguments[0], arguments[1], given):
            sys.stdout.buffer.write(_answer(arguments[0], arguments[1], given))
            sys.stdout.flush()
    except BaseException as error:
        from mori_common.home import write_state

        # Only our own messages are kept: another error could quote the payload.
        cause = str(error) if isinstance(error, ClientError) else type(error).__name__
        failure = {"hook": " ".join(arguments[:2]), "cause": cause, "at": time.time()}
        write_state(failure, "hook-failure.json")
    return 0


def _answer(harness_name: str, name: str, given: bytes) -> bytes:
    import json

    from mori_client.config import load_config
    from mori_common.harnesses import get_harness
    from mori_common.harnesses.base import MODEL_CALL_VARIABLE
    from mori_common.text import decode

    payload, harness = json.loads(decode(given), strict=False), get_harness(harness_name)
    if not isinstance(payload, dict):
        raise ClientError("The hook's input is not a JSON object.")
    if os.environ.get(MODEL_CALL_VARIABLE):
        return b""  # An administrator's policy can keep hooks on, and a dream must not be captured.
    host = harness.foreign_host(payload)
    if host and host in load_config().get("installed", []):
        return b""  # That host's own hooks report this event.
    if name == harness.guard_at and payload.get("tool_name") not in harness.task_at.get(name, ()):
        from mori_client.hooks.guards.before import check_call

        return check_call(harness, name, payload).encode("utf-8", "replace")
    from mori_client.hooks.hook import handle

    return handle(harness, name, payload).encode("utf-8", "replace")


def _arm_watchdog() -> None:
    """Ends a hook whose input never closes, or whose project has a runaway redaction pattern."""
    signal = sys.modules["_signal"]  # Always loaded, unlike its wrapper `signal`.

    def give_up(*_: object) -> None:
        raise ClientError(f"The hook was stopped after {_WATCHDOG_SECONDS} seconds.")

    if hasattr(signal, "alarm"):
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(_WATCHDOG_SECONDS)
    else:
        sys.modules["_thread"].start_new_thread(_exit_when_overdue, ())


def _exit_when_overdue() -> None:
    time.sleep(_WATCHDOG_SECONDS * 2)  # Windows has no alarm, and starts processes slowly.
    os._exit(0)
