"""Starts `mori` by forking a process that has its libraries loaded, which halves a server's start.

Each start is still a process of its own, with its own environment, settings and store. Hooks,
benchmarks, and tests that are marked `heavy` or `cold_start` start the installed program instead.
"""

import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import mori_client.commands
import mori_common

# None of these reads a setting, or the environment, as it is imported.
_LIBRARIES = """a2wsgi argon2 celery.app.task celery.beat celery.worker.consumer
celery.worker.worker cryptography.fernet django.contrib.admin
django.core.management.commands.migrate django.core.wsgi django.db.backends.sqlite3.base
django.template.defaulttags django.test django.views.generic fido2.server filelock json_repair
kombu.transport.memory limits markdown_it numpy prometheus_client requests ruamel.yaml
starlette.responses tomlkit uvicorn.protocols.http.httptools_impl yaml"""
_SHARED = [
    module.name
    for package in (mori_common, mori_client.commands)
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]
is_on = False
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, *_LIBRARIES.split(), *_SHARED])


class Forked:
    """As much of `subprocess.Popen` as the tests use. The three streams are paths."""

    def __init__(self, command, environment, folder, streams):
        self.args = list(map(str, command))
        self._process = _forks.Process(target=_run, args=(self.args, environment, folder, streams))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run_forked(command, environment, folder, input, timeout):
    with tempfile.TemporaryDirectory() as scratch:
        given, *printed = streams = [Path(scratch, name) for name in ("in", "out", "error")]
        given.write_text(input)
        process = Forked(command, environment, folder, streams)
        try:
            status = process.wait(timeout)
        finally:
            process.kill()
        return subprocess.CompletedProcess(command, status, *map(Path.read_text, printed))


def _run(command, environment, folder, streams):
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = False  # As in any other process with that environment.
    os.chdir(folder)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.argv, sys.stdin = command, open(0)  # noqa: SIM115
    from mori.__main__ import main

    sys.exit(main())
