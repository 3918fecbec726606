"""The part of `mori install` that offers to let the user's own agent dream."""

from __future__ import annotations

import argparse
import shutil
import sys

from mori_client.config import load_config, update_config
from mori_client.hooks.dreams import own_agent
from mori_client.transport import Server, ServerError
from mori_common.command_line import Options, confirm, own_command
from mori_common.errors import ClientError
from mori_common.harnesses import get_harness, headless
from mori_common.harnesses.base import AGENTS
from mori_common.text import count

_MOST_CALLS = 1_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--dream",
        nargs="?",
        const=True,
        choices=AGENTS,
        metavar="AGENT",
        help=f"let your own agent dream your sessions: {', '.join(AGENTS)}"
        " (default: ask once; --yes does not agree to it)",
    )
    choice.add_argument(
        "--no-dream", dest="dream", action="store_false", default=None, help="stop that"
    )
    parser.add_argument(
        "--dream-calls",
        type=_calls,
        metavar="N",
        help=f"the most calls that it may make in a day (default: {own_agent.CALLS_A_DAY})",
    )
    parser.add_argument("--dream-model", metavar="MODEL", help="(default: the agent's own)")


def _calls(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= _MOST_CALLS):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 to {_MOST_CALLS:,}")
    return int(text)


def settle(options: Options, installing: list[str]) -> None:
    """Turns dreaming on or off. Only `--dream`, or a yes to the question, turns it on."""
    before, wanted = own_agent.settings(), options.dream
    if wanted is False:
        turn_off()
        return
    named = wanted if isinstance(wanted, str) else before.get("agent")
    candidates = [named] if named else [name for name in AGENTS if name in installing]
    agent = next((name for name in candidates if shutil.which(get_harness(name).program)), None)
    calls = options.dream_calls or before.get("calls_a_day", own_agent.CALLS_A_DAY)
    if wanted and not agent:
        programs = " or ".join(f"`{get_harness(name).program}`" for name in candidates or AGENTS)
        raise ClientError(f"To dream with your own agent, install {programs}, and have it on PATH.")
    if before and not agent:
        agent = before["agent"]  # It may be on the path that was stored.
    if agent and (wanted or before or _agrees(options, agent, calls)):
        kept = before if before.get("agent") == agent else {}
        model = kept.get("model", "") if options.dream_model is None else options.dream_model
        _turn_on(agent, calls, model, kept.get("path", ""))
    elif options.dream_calls or options.dream_model:
        raise ClientError("--dream-calls and --dream-model go with --dream.")


def _agrees(options: Options, agent: str, calls: int) -> bool:
    if own_agent.CONFIG_KEY in load_config():
        return False
    title = get_harness(agent).title
    if options.yes or not sys.stdin.isatty():
        print(
            f"{title} could find more in your sessions. For that: {own_command()} install --dream"
        )
        return False
    question = (
        f"Mori finds far more that is worth remembering when a capable model reads your sessions."
        f" {title} can do that here, in the background and with its tools off. It would use its"
        f" own sign-in, so your plan's allowance or your API key: at most {count(calls, 'call')} a"
        " day, each of about 5,000 tokens and seldom over 15,000. Let it?"
    )
    if not (agrees := confirm(question)):
        turn_off()
    return agrees


def _turn_on(agent: str, calls: int, model: str, known_path: str) -> None:
    is_here = shutil.which(get_harness(agent).program)
    path = headless.folders_of(agent) if is_here else known_path
    chosen = {"agent": agent, "calls_a_day": calls, "model": model, "path": path}
    update_config(**{own_agent.CONFIG_KEY: chosen})
    try:
        Server.configured(timeout=5).post("/api/dream/agent", own_agent.offer_of(chosen))
    except ServerError as error:
        print(f"Note: the server has yet to hear of that. {error}", file=sys.stderr)
    print(
        f"{get_harness(agent).title} dreams your sessions, in at most {count(calls, 'call')} a day."
        f" To stop that: {own_command()} install --no-dream"
    )


def turn_off() -> None:
    was_on = own_agent.settings()
    update_config(**{own_agent.CONFIG_KEY: None})
    if was_on:
        own_agent.withdraw_offer()
    print(f"No agent dreams on this machine. To change that: {own_command()} install --dream")
