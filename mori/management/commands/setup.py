"""`mori setup`."""

import getpass
import os
import shutil
import sys
from argparse import ArgumentParser

from mori.config import endpoint, store_settings
from mori_common.command_line import Options
from mori_common.errors import ClientError
from mori_common.harnesses import get_harness
from mori_common.harnesses.base import AGENTS
from mori_common.harnesses.headless import folders_of
from mori_core.commands import MoriCommand, explained, start_django
from mori_core.errors import Refusal
from mori_core.model_providers import PROVIDERS


def _ask(question: str, *, hidden: bool = False) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    return (getpass.getpass if hidden else input)(f"{question}: ").strip()


@explained
def set_up(options: Options) -> None:
    """Give the server a language model. Asks for a provider or an OpenAI-compatible endpoint, a key
    and a model, tests them with one small call, and stores them."""
    names = ("BASE_URL", "API_KEY", "MODEL", "AGENT", "AGENT_PATH")
    values = {f"MORI_{name}": "" for name in names}
    overridden = [name for name in values if os.environ.get(name)]
    if agent := options.agent:
        if options.endpoint or options.off:
            raise ClientError("--agent goes with neither --endpoint nor --off.")
        values |= {"MORI_AGENT": agent, "MORI_MODEL": options.model or agent}
        if not shutil.which(program := get_harness(agent).program):
            raise ClientError(f"`{program}` is not on this machine's PATH. Nothing was stored.")
        values["MORI_AGENT_PATH"] = folders_of(agent)
        _try_out(values)
    elif not options.off:
        named = options.endpoint or _ask(f"An endpoint's URL, or one of {', '.join(PROVIDERS)}")
        try:
            address = endpoint(named)
        except ValueError as error:
            raise ClientError(f"{named!r} is not an endpoint: {error}.") from error
        key = _ask("Key (none for a local endpoint)", hidden=True)
        model = options.model or _ask("Model")
        if not address or not model:
            raise ClientError("An endpoint and a model are both needed. Nothing was stored.")
        values |= {"MORI_BASE_URL": address, "MORI_API_KEY": key, "MORI_MODEL": model}
        _try_out(values)
    store_settings(values)
    _drop_what_the_browser_set(values)
    print("Stored. Restart the server for it to take effect.")
    if not options.off:
        print("Only new material goes to the model. For older sessions: mori dream --again")
    if overridden:
        print(f"Note: the environment's {', '.join(overridden)} wins over what is stored.")


def _drop_what_the_browser_set(values: dict[str, str]) -> None:
    start_django()
    from mori_core.runtime_settings import runtime_settings

    runtime_settings.remove(values)


def _try_out(values: dict[str, str]) -> None:
    os.environ.update(values)
    start_django()
    from dreaming.llm import gateway

    try:  # Even the empty ones: an older key must not be sent.
        print(gateway.try_out(values))
    except Refusal as failure:
        raise ClientError(f"{failure} Nothing was stored.") from failure


class Command(MoriCommand):
    run = staticmethod(set_up)
    chooses_settings = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--endpoint", metavar="URL", help="asked for if left out")
        parser.add_argument(
            "--provider",
            dest="endpoint",
            choices=PROVIDERS,
            metavar="NAME",
            help=f"in place of a URL: {', '.join(PROVIDERS)}",
        )
        parser.add_argument("--model", help="asked for if left out; an agent has its own default")
        parser.add_argument(
            "--agent", choices=AGENTS, help="use this CLI, and its sign-in, in place of an endpoint"
        )
        parser.add_argument("--off", action="store_true", help="forget the stored model and key")
