"""Has this user's own agent dream their sessions, in the background and under a daily cap.

The server makes each prompt and reads each answer. This only runs the CLI in between.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mori_client.config import load_config
from mori_client.hooks.background import DREAMER_LOCK, DREAMER_WANTED, should_stop
from mori_client.processes import try_lock
from mori_client.transport import Server, ServerError
from mori_common.errors import ClientError
from mori_common.harnesses import headless
from mori_common.home import home_path, machine_id, machine_name, read_state, remove, write_state
from mori_common.redaction import scrub
from mori_common.types import Json

CONFIG_KEY = "dream"
CALLS_A_DAY = 20
_STATE = "dreaming.json"
_DAY, _HOUR = 86_400, 3_600
_LARGEST_JOB = 200_000  # Characters. Protects the user's quota; real jobs are far smaller.
_LONGEST_ANSWER = 4_000  # Tokens.
_GIVE_UP_AFTER = 6  # Failed attempts to reach the server. The next hook restarts it.
_OUT_OF_USE = re.compile(
    r"(?i)\b(?:429|401|529)\b|limit|quota|credit|overloaded|exhausted|log(?:ged)? ?in"
    r"|not on the PATH"
)


def settings() -> Json:
    """Empty unless the user has turned it on."""
    return dict(load_config().get(CONFIG_KEY) or {})


def offer_of(chosen: Json) -> Json:
    place = {"machine": machine_id(), "client": machine_name()}
    return {**place, "harness": chosen["agent"], "calls_a_day": chosen["calls_a_day"]}


def state() -> Json:
    """Today's calls and tokens, by UTC, and any trouble."""
    kept, today = read_state(_STATE), int(time.time() // _DAY)
    return kept if kept.get("day") == today else {**kept, "day": today, "calls": 0, "tokens": 0}


def run_in_background() -> None:
    while (lock := try_lock(DREAMER_LOCK)) is not None:
        try:
            is_idle = _dream_until_idle()
        finally:
            os.close(lock)
        # New work may have arrived, and found the lock taken, just before its release.
        if not (is_idle and os.path.exists(home_path(DREAMER_WANTED))):
            return


def _dream_until_idle() -> bool:
    outages, pause = 0, 0.5
    while settings() and outages < _GIVE_UP_AFTER:
        remove(home_path(DREAMER_WANTED))
        try:
            wait, outages = take_a_turn(Server.configured(timeout=120))[0], 0
        except ClientError as error:
            if not (isinstance(error, ServerError) and error.may_pass):
                return False
            wait, outages = 5.0 * 2**outages, outages + 1
        if wait is None:
            return True
        pause = min(pause * 1.5, 60) if wait < 1 else 0.5  # The server's worker may be behind.
        if not _sleep_until(time.time() + max(wait, pause)):
            return False
    return False


def _sleep_until(moment: float) -> bool:
    """Uses the wall clock, which keeps running while a laptop sleeps. False if asked to stop."""
    while time.time() < moment and not os.path.exists(home_path(DREAMER_WANTED)):
        if should_stop(DREAMER_LOCK):
            return False
        time.sleep(0.25)
    return True


def dream_now(server: Server) -> Json:
    """For `mori dream`: runs all waiting jobs, ignoring any back-off but not the daily cap."""
    report: Json = {"proposals": [], "errors": []}
    wait: float | None = 0
    while settings() and wait == 0 and not report["errors"]:
        wait, answer = take_a_turn(server, at_once=True)
        report["proposals"] += answer.get("proposals", [])
        report["errors"] += filter(None, [answer.get("error")])
        wait = wait if answer else None
    return report


def take_a_turn(server: Server, *, at_once: bool = False) -> tuple[float | None, Json]:
    """Runs at most one job. Returns the seconds until the next (None: no more), and the result."""
    with _one_call_at_a_time():
        chosen, today = settings(), state()
        if today.get("unsent"):
            return 0, _send_answer(server)
        if today["calls"] >= chosen["calls_a_day"]:
            return (today["day"] + 1) * _DAY - time.time(), {}
        if not at_once and (rest := today.get("rests_until", 0) - time.time()) > 0:
            return min(rest, _DAY), {}
        pace = {"at_once": at_once, "is_frugal": today["calls"] * 4 >= chosen["calls_a_day"]}
        taken = server.post("/api/dream/jobs", {**offer_of(chosen), **pace})
        if not (job := taken["job"]):
            return taken["wait"], {}
        _note(calls=today["calls"] + 1)  # First, so that a crash cannot get round the cap.
        outcome = _ask_agent(chosen, job)
        _note_outcome(outcome, unsent={"server": server.url, "job": job["id"], "outcome": outcome})
        return 0, _send_answer(server)


@contextmanager
def _one_call_at_a_time() -> Iterator[None]:
    while (lock := try_lock("dreaming.lock")) is None:
        time.sleep(0.2)
    try:
        yield
    finally:
        os.close(lock)


def _ask_agent(chosen: Json, job: Json) -> Json:
    if len(job["instructions"]) + len(job["material"]) > _LARGEST_JOB:
        return {"error": f"The job is larger than {_LARGEST_JOB:,} characters, and was not run."}
    agent = headless.Agent(chosen["agent"], chosen.get("path", ""), chosen.get("model", ""))
    most = min(job["max_tokens"], _LONGEST_ANSWER)
    try:
        done = headless.complete(agent, job["instructions"], job["material"], most)
    except (headless.AgentFailure, OSError) as failure:
        cause = scrub(str(failure), 1_000)
        return {"error": cause, "is_out_of_use": bool(_OUT_OF_USE.search(cause))}
    used = {"input_tokens": done.input_tokens, "output_tokens": done.output_tokens}
    return {"text": done.text, **used}


def _note_outcome(outcome: Json, *, unsent: Json) -> None:
    """The answer is kept until the server has it, since it has been paid for."""
    today, error = state(), outcome.get("error", "")
    failures = today.get("failures", 0) + 1 if error else 0
    first_rest = _HOUR if outcome.get("is_out_of_use") else 60
    rest = min(first_rest * 2 ** min(failures - 1, 10), 8 * _HOUR) if error else 0
    tokens = today["tokens"] + outcome.get("input_tokens", 0) + outcome.get("output_tokens", 0)
    _note(
        unsent=unsent, tokens=tokens, error=error, failures=failures, rests_until=time.time() + rest
    )


def _send_answer(server: Server) -> Json:
    unsent = state()["unsent"]
    answer: Json = {"proposals": []}
    try:
        if unsent["server"] == server.url:
            answer = server.post(f"/api/dream/jobs/{unsent['job']}", unsent["outcome"])
    except ServerError as error:
        if error.may_pass:
            raise
    _note(unsent=None)
    return {**answer, "error": unsent["outcome"].get("error", "")}


def _note(**facts: object) -> None:
    write_state({**state(), **facts}, _STATE)


def withdraw_offer() -> None:
    """Tells the server that dreaming is off here. Failing that, its judge takes over in a day."""
    with suppress(ClientError):
        server = Server.configured(timeout=5)
        server.call("DELETE", "/api/dream/agent", query={"machine": machine_id()})
