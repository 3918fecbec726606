"""Joins a port inside a network namespace to the same port outside it, through a socket file.

As a script, it is the namespace's first process: `relay.py FOLDER PORT...`.
"""

import socket
import subprocess
import sys
import threading
from contextlib import suppress


def forward(listener, family, address, note=lambda data: None):
    def copy(source, target, note=lambda data: None):
        with suppress(OSError):
            while data := source.recv(65_536):
                note(data)
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    def join(near):
        with near, socket.socket(family) as far, suppress(OSError):
            far.connect(address)
            back = threading.Thread(target=copy, args=(far, near), daemon=True)
            back.start()
            copy(near, far, note)
            back.join()

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=join, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return listener


class Tap:
    """Passes connections on to a local port, and keeps all that is sent to it."""

    def __init__(self, port):
        self.sent, listener = bytearray(), socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._listener = forward(listener, socket.AF_INET, ("127.0.0.1", port), self.sent.extend)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Reaps the namespace's orphans.
    subprocess.run(["ip", "link", "set", "lo", "up"])
    for port in sys.argv[2:]:
        inside = socket.create_server(("127.0.0.1", int(port)))
        forward(inside, socket.AF_UNIX, f"{sys.argv[1]}/{port}")
    print("ready", flush=True)
    sys.stdin.read()
