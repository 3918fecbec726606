import sys

from mori_client.main import main as run_client

COMMANDS = ["mori.cli"]


def main() -> int:
    """The client's commands, and the server's beside them."""
    if sys.argv[1:2] == ["install"]:
        from mori.management.own_client import reconnect_this_machine

        reconnect_this_machine()
    return run_client(COMMANDS)


if __name__ == "__main__":
    sys.exit(main())
