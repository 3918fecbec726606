"""Reads a checkout's review threads, from where the last import stopped."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime, timezone

from mori_client.commands.ingest.forges import ForgeRefusal, forge_of
from mori_client.commands.ingest.gathering import Found, made_safe
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.home import fingerprint, read_state, write_state
from mori_common.text import count
from mori_common.types import Json


class ReviewImport:
    def __init__(self, server: Server, workspace: Workspace, project: str, since: datetime) -> None:
        self._server, self._workspace = server, workspace
        self._forge = forge_of(workspace.own_identity)
        self._file = (
            "cache",
            f"reviews-{fingerprint(f'{server.url} {project} {self._forge.api}')}.json",
        )
        self._since = self._began = self._through = (
            f"{since.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
        )
        self._jobs: list[str] = []
        self.trouble = self.summary = ""

    def resume(self) -> None:
        """Unless this one reaches further back, or an earlier one has been undone."""
        earlier = read_state(*self._file)
        with suppress(ServerError):
            if earlier and earlier["since"] <= self._since <= earlier["through"]:
                jobs = (self._server.get(f"/api/ingest/job/{job}") for job in earlier["jobs"])
                if all(job["status"] == "complete" for job in jobs):
                    self._since, self._jobs = earlier["since"], earlier["jobs"]
                    self._began = self._through = earlier["through"]

    def read(self) -> list[Found]:
        """What came before any trouble is still sent."""
        threads: dict[object, Json] = {}
        try:
            for thread, self._through in self._forge.threads(self._began):  # noqa: B020
                threads[thread["thread"]] = thread
        except ForgeRefusal as refusal:
            self.trouble = f"{refusal} Run this again to go on."
        except KeyboardInterrupt:
            self.trouble = "Interrupted. Run this again to go on."
        except (KeyError, TypeError, AttributeError):
            self.trouble = f"{self._forge.api} did not answer like {self._forge.name}."
        policy = self._workspace.policy()
        kept = [
            t for t in threads.values() if t["comments"] and not policy.ignores(t["path"] or "")
        ]
        self.summary = f"Read {count(len(kept), 'review thread')} since {self._began[:10]}"
        left_out = len(threads) - len(kept)
        self.summary += (
            f"; left out {left_out:,} by bots or strangers, or on ignored paths" * bool(left_out)
            + "."
        )
        lines = "\n".join(map(json.dumps, kept)).encode()
        name = f"reviews/{self._forge.name.lower()}.jsonl"
        return [made_safe(name, lines, self._workspace)] if kept else []

    def note_as_sent(self, reports: list[Json]) -> None:
        files = [file for report in reports for file in report["documents"]]
        is_stored = all(file["sections"] or file.get("known") for file in files)
        if is_stored and all(report.get("status") == "complete" for report in reports):
            jobs = [*self._jobs, *(r["job_id"] for r in reports if r["documents"][0]["sections"])]
            write_state(
                {"since": self._since, "through": self._through, "jobs": jobs[-20:]}, *self._file
            )
