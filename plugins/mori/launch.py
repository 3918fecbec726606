"""Runs the client that the server offers: `launch.py hook HARNESS EVENT` or `launch.py mcp
HARNESS`.

It is fetched on first use, and again daily when the MCP bridge starts.
"""

import json
import os
import sys
import time

HOME = os.path.expanduser(os.environ.get("MORI_HOME") or "~/.mori")
CLIENT = os.path.join(HOME, "plugin-client")
DAY = 86_400


def read_config():
    try:
        with open(os.path.join(HOME, "client.json"), "rb") as file:
            return json.loads(file.read())
    except FileNotFoundError:
        return {}


def fetch_client(url):
    import io
    import shutil
    import tempfile
    import zipfile
    from urllib.parse import urlsplit
    from urllib.request import ProxyHandler, build_opener, getproxies_environment

    is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    opener = build_opener(ProxyHandler({} if is_local else getproxies_environment()))
    with opener.open(f"{url.rstrip('/')}/mori.pyz", timeout=1.5) as answer:
        archive = zipfile.ZipFile(io.BytesIO(answer.read()))
    os.makedirs(HOME, mode=0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        archive.extractall(draft := os.path.join(scratch, "client"))
        if is_old():
            shutil.rmtree(CLIENT)
        os.rename(draft, CLIENT)


def is_old():
    return os.path.isdir(CLIENT) and time.time() - os.path.getmtime(CLIENT) > DAY


def run(is_hook):
    config = read_config()
    if sys.argv[2] in config.get("installed", []):
        if is_hook:
            return 0  # The hooks of `mori install` report this event.
    else:
        for name, option in (("MORI_SERVER_URL", "SERVER_URL"), ("MORI_CLIENT_KEY", "KEY")):
            if value := os.environ.get(f"CLAUDE_PLUGIN_OPTION_{option}"):
                os.environ[name] = value
    if not os.path.isdir(CLIENT) or (not is_hook and is_old()):
        try:
            fetch_client(os.environ.get("MORI_SERVER_URL") or config["server"])
        except OSError:
            if not os.path.isdir(CLIENT):  # Else another process won, or the old one will do.
                raise
    sys.path.append(CLIENT)
    sys.argv[1:] = sys.argv[1:] if is_hook else ["mcp"]
    from mori_client.main import main

    return main()


if __name__ == "__main__":
    try:
        sys.exit(run(sys.argv[1] == "hook"))
    except Exception as error:
        sys.exit(0 if sys.argv[1] == "hook" else f"Mori's client cannot be started: {error}")
