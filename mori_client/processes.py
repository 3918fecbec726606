"""Locks, detached children, and telling whether an agent's process still lives."""

from __future__ import annotations

import os
import sys

from mori_common.home import NO_WINDOW, home_path, make_private_folder, read_text

_WRAPPERS = {"sh", "bash", "dash", "zsh", "fish", "ash", "ksh", "env", "timeout"}
_WRAPPERS |= {"cmd", "powershell", "pwsh", "py"}


def try_lock(name: str) -> int | None:
    """A descriptor that holds the lock until closed, or None if another process holds it."""
    make_private_folder(os.path.dirname(home_path(name)))
    descriptor = os.open(home_path(name), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


def client_command(*arguments: str) -> list[str]:
    """The command line that starts this same client again, from a folder or a zipapp."""
    package = os.path.dirname(os.path.abspath(__file__))
    entry = package if os.path.isdir(package) else os.path.dirname(package)
    return [sys.executable, "-S", "-I", entry, *arguments]


def spawn_detached(command: list[str]) -> None:
    """Start a process that outlives the hook, and holds none of the host's pipes open."""
    if sys.platform == "win32":
        import subprocess

        # A hidden console: without one, each git that it starts would open a window.
        flags = NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        null, home = subprocess.DEVNULL, home_path()  # Windows cannot delete a process's cwd.
        subprocess.Popen(
            command, stdin=null, stdout=null, stderr=null, cwd=home, creationflags=flags
        )
    elif os.fork() == 0:
        try:
            os.setsid()
            os.chdir("/")
            null = os.open(os.devnull, os.O_RDWR)
            for descriptor in (0, 1, 2):
                os.dup2(null, descriptor)
            os.closerange(3, 1024)
            os.execv(command[0], command)
        finally:
            os._exit(1)


def host_process() -> tuple[int, str]:
    """The agent that started this hook, as its id and start time; (0, "") if unknown."""
    pid = int(os.environ.get("MORI_HOST_PID") or os.getppid())
    while facts := _describe(pid):
        name, parent, started = facts
        if name not in _WRAPPERS:
            return pid, started
        pid = parent
    return 0, ""


def has_gone(pid: int, started: str) -> bool:
    """Whether the process has exited. The start time guards against a reused process id."""
    facts = _describe(pid)
    return pid > 0 and (facts is None or facts[2] != started)


def _describe(pid: int) -> tuple[str, int, str] | None:
    """A live process's name, parent and start time."""
    if pid <= 0:
        return None
    if sys.platform == "win32":
        from mori_client.windows import describe_process

        return describe_process(pid)
    if os.path.isdir("/proc/self"):
        head, _, tail = read_text(f"/proc/{pid}/stat").rpartition(") ")
        fields = tail.split()
        alive = fields and fields[0] != "Z"
        return (head.partition("(")[2], int(fields[1]), fields[19]) if alive else None
    return _ask_ps(pid)


def _ask_ps(pid: int) -> tuple[str, int, str] | None:
    import subprocess

    command = ["ps", "-o", "ppid=", "-o", "stat=", "-o", "lstart=", "-o", "comm=", "-p", str(pid)]
    # Fixed, or the start time would differ after a change of time zone or locale.
    fixed = {"PATH": os.defpath, "TZ": "UTC0", "LC_ALL": "C"}
    printed = subprocess.run(command, capture_output=True, env=fixed, check=False).stdout
    fields = printed.decode("utf-8", "replace").split(maxsplit=7)
    if len(fields) < 8 or fields[1].startswith("Z"):
        return None
    return os.path.basename(fields[7].strip()).lstrip("-"), int(fields[0]), " ".join(fields[2:7])
