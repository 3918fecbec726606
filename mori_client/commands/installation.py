"""`mori install` and `mori uninstall`."""

import argparse
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from mori_client.commands import ingest, own_agent
from mori_client.config import load_config, update_config
from mori_client.copies import forget_copies
from mori_client.hooks.dreams import agent_notes
from mori_client.hooks.dreams import own_agent as dreamer
from mori_client.hooks.spool.drainer import flush, stop_drainer
from mori_client.install import codex_trust
from mori_client.install.bundle import install_copy
from mori_client.install.config_files import BACKUP_SUFFIX
from mori_client.install.skills import remove_skill_files, skill_files, write_skill_files
from mori_client.install.wiring import Wiring
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.command_line import Commands, Options, add_command, confirm, own_command
from mori_common.errors import ClientError
from mori_common.harnesses import NAMES, get_harness


def register(commands: Commands) -> None:
    for name, run in (("install", install), ("uninstall", uninstall)):
        parser = add_command(commands, name, run)
        parser.add_argument("harnesses", nargs="*", metavar="HARNESS", help=", ".join(NAMES))
        parser.add_argument("--yes", "-y", action="store_true", help="consent without being asked")
        if run is install:
            parser.add_argument(
                "--agent-memory",
                action=argparse.BooleanOptionalAction,
                help="propose what Claude Code and Codex note for themselves (default: ask once)",
            )
            parser.add_argument(
                "--history",
                action=argparse.BooleanOptionalAction,
                help="send past sessions and recent commits (default: ask once; --yes sends none)",
            )
            own_agent.add_arguments(parser)
        else:
            parser.add_argument("--keep-key", action="store_true", help="stay connected")


def install(options: Options) -> int:
    """Wire agents to Mori: hooks, MCP tools and skills. With no names, every one found on this
    machine. Safe to repeat; writes nothing into repositories."""
    wirings = [Wiring(get_harness(name.lower())) for name in options.harnesses or NAMES]
    wirings = [wiring for wiring in wirings if options.harnesses or wiring.is_present()]
    if not wirings:
        raise ClientError(f"No agent was found on this machine. Name one: {', '.join(NAMES)}.")
    _check_key()
    install_copy()
    failures = 0
    for wiring in wirings:
        try:
            _install_one(wiring, consent=options.yes)
        except (ClientError, OSError) as error:
            print(f"mori: {wiring.harness.title}: {error}", file=sys.stderr)
            failures += 1
    if failures < len(wirings):
        _ask_about_agent_memory(options, {wiring.harness.name for wiring in wirings})
        own_agent.settle(options, [wiring.harness.name for wiring in wirings])
        failures += _offer_history(options)
        print(f"Start an agent in a repository. To check the wiring: {own_command()} doctor")
    return 1 if failures else 0


def _ask_about_agent_memory(options: Options, installing: set[str]) -> None:
    choice = options.agent_memory
    if choice is None:
        if agent_notes.CONSENT_KEY in load_config() or installing.isdisjoint(agent_notes.HARNESSES):
            return
        if not (options.yes or sys.stdin.isatty()):
            print(
                f"Agents' own notes are not read. For that: {own_command()} install --agent-memory"
            )
            return
        choice = options.yes or confirm(agent_notes.QUESTION)
    update_config(**{agent_notes.CONSENT_KEY: choice})
    state, flag = ("are proposed", "no-agent") if choice else ("are not read", "agent")
    print(f"Agents' own notes {state}. To change that: {own_command()} install --{flag}-memory")


def _offer_history(options: Options) -> int:
    """So that the first session already gains. It is sent only on an answer to this question."""
    here = Workspace(os.getcwd(), forgiving=True)
    in_a_checkout = bool(here.checkout) and here.policy().enabled
    imports = [["ingest", "--history"], *[["ingest", "--since", "90d"]] * in_a_checkout]
    choice = options.history
    if choice is None:
        if load_config().get("offered_history"):
            return 0
        if options.yes or not sys.stdin.isatty():
            print(f"No history was sent. To bring it in: {own_command()} install --history")
            return 0
        commits = ", and this repository's commits of the last 90 days" * in_a_checkout
        choice = confirm(f"Send the server this machine's past agent sessions, redacted{commits}?")
    update_config(offered_history=True)
    parser = argparse.ArgumentParser()
    ingest.register(parser.add_subparsers())
    try:
        for arguments in imports if choice else ():
            ingest.ingest(parser.parse_args(arguments))  # To find nothing is no failure here.
    except ClientError as error:
        print(f"mori: History was not brought in. {error}", file=sys.stderr)
        return 1
    return 0


def _check_key() -> None:
    try:
        role = Server.configured(timeout=5).get("/api/whoami")["role"]
    except ServerError as error:
        print(f"Note: {error} Events will wait on this machine.", file=sys.stderr)
        return
    if role != "write":
        reason = "an agent could approve its own proposals" if role == "dreamer" else "it cannot"
        raise ClientError(
            f"Agents need a write key to capture, and with this {role} key {reason}. "
            "Make one with `mori key create NAME --role write`, then run `mori connect`."
        )


def _install_one(wiring: Wiring, *, consent: bool) -> None:
    harness, installed = wiring.harness, load_config().get("installed", [])
    wiring.plan(wired=True)
    untrusted = harness.name == "codex" and not codex_trust.is_trusted(wiring)
    if untrusted:
        print(codex_trust.EXPLANATION)
        if consent or confirm("Record Mori's hooks as reviewed?"):
            codex_trust.record_trust(wiring)
            untrusted = False
    changed = wiring.changed_paths()
    wiring.save(back_up=harness.name not in installed)
    kept = write_skill_files(skill_files([wiring]))
    places = [place for place in load_config().get("places", []) if place != wiring.place]
    update_config(installed=sorted({*installed, harness.name}), places=[*places, wiring.place])

    label = "" if harness.tested_version else " (from its documentation; not run)"
    print(f"{harness.title}: {'wired' if changed else 'already wired'}{label}")
    for path in changed:
        backup = Path(f"{path}{BACKUP_SUFFIX}")
        print(f"  {path}" + (f" (backup: {backup.name})" if backup.exists() else ""))
    for path in kept:
        print(f"  kept your own {path}")
    if wiring.has_own_mcp_entry:
        print(
            "  kept your own MCP entry named mori; to use the bridge, remove it and run this again"
        )
    if harness.next_step:
        print(f"  {harness.next_step}")
    if untrusted:
        print(f"  Not active yet. Use /hooks in Codex, or: {own_command()} install codex --yes")


def uninstall(options: Options) -> int:
    """Remove Mori's entries from agents, and leave their other settings. With no names, from all
    of them, and this machine forgets its key and its copies of memory. A server's data stays."""
    installed = load_config().get("installed", [])
    names = [name.lower() for name in options.harnesses] or installed
    failures = 0
    wirings, places = [Wiring(get_harness(name)) for name in names], load_config().get("places", [])
    earlier = [p for p in places if p["name"] in names and p not in [w.place for w in wirings]]
    for wiring in [*map(Wiring.at, earlier), *wirings]:
        try:
            if wiring.harness.name == "codex":
                codex_trust.forget_trust(wiring)
            wiring.plan(wired=False)
            print(f"{wiring.harness.title}: {'removed' if wiring.changed_paths() else 'not wired'}")
            wiring.save(back_up=False)
            installed = [name for name in installed if name != wiring.harness.name]
            places = [place for place in places if place != wiring.place]
        except (ClientError, OSError) as error:
            print(f"mori: {wiring.harness.title}: {error}", file=sys.stderr)
            failures += 1
    update_config(installed=installed, places=places)
    remaining = [Wiring(get_harness(name)) for name in installed]
    remove_skill_files(still_wanted=set(skill_files(remaining)))
    if (dreams := dreamer.settings()) and (dreams["agent"] in names or not installed):
        own_agent.turn_off()
    if not installed:
        stop_drainer()
    if not names:
        print("Mori is not wired into any agent.")
    if not installed and load_config().get("key"):
        if options.harnesses or options.keep_key:
            print(f"This machine keeps its key. To remove that too: {own_command()} uninstall")
        else:
            _forget_key()
    return 1 if failures else 0


def _forget_key() -> None:
    with suppress(ClientError):  # What cannot be sent waits for the next connection.
        flush(Server.configured(timeout=5), deadline=time.monotonic() + 10)
    update_config(key="")
    forget_copies()
    print("This machine's key is removed. It works wherever else it is, until you revoke it.")
