"""Review threads from GitHub's and GitLab's REST APIs. The token goes to that API alone."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from mori_common import VERSION
from mori_common.errors import ClientError
from mori_common.types import Json

_LONGEST_WAIT, _TRIES = 300, 5  # Seconds.
_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')
_A_BOT = re.compile(r"(?i)\[bot\]$|[-_]bot(?:_\w+)?$|^service_account_|^copilot$|^gitlabduo$")
_REPORTER = 20  # GitLab's access level. Below it are guests.


class ForgeRefusal(ClientError):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        return None


class Forge(ABC):
    name = variable = ""

    def __init__(self, api: str, repository: str, token: str) -> None:
        if urlsplit(api).scheme not in ("http", "https"):
            raise ClientError(f"{api!r} is not the URL of {self.name}'s API.")
        if not (token.isascii() and token.isprintable()):
            raise ClientError(f"{self.variable} holds characters that no token has.")
        self.api, self.repository, self._token = api.rstrip("/"), repository, token

    @abstractmethod
    def threads(self, since: str) -> Iterator[tuple[Json, str]]:
        """Each thread, perhaps again as it grows, with the time up to which all has been read."""

    def _pages(self, path: str, **query: str) -> Iterator[Json]:
        url = f"{self.api}{path}?{urlencode({**query, 'per_page': 100})}"
        while url:
            rows, links = self._get(url)
            if not isinstance(rows, list):
                raise ForgeRefusal(f"{self.api} did not answer like {self.name}.")
            yield from rows
            url = following[1] if (following := _NEXT_PAGE.search(links)) else ""

    def _get(self, url: str) -> tuple[Any, str]:
        headers = {"User-Agent": f"mori/{VERSION}", "Accept": "application/json"}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token else {}
        for attempt in range(1, _TRIES + 1):
            if urlsplit(url)[:2] != urlsplit(self.api)[:2]:
                raise ForgeRefusal(f"{self.name} pointed to another host, which was not followed.")
            try:
                request = Request(url, headers=headers)  # noqa: S310 (its scheme is the API's)
                with build_opener(_NoRedirects).open(request, timeout=60) as answer:
                    return json.load(answer), answer.headers.get("Link", "")
            except HTTPError as refusal:
                with refusal:
                    if refusal.code in (301, 302, 307, 308):  # The repository has been renamed.
                        url = urljoin(url, refusal.headers.get("Location", ""))
                    else:
                        self._wait_or_raise(refusal, attempt)
            except (OSError, HTTPException, ValueError) as error:
                raise ForgeRefusal(f"{self.api} could not be read ({error}).") from error
        raise ForgeRefusal(f"{self.name} did not answer in {_TRIES} tries.")

    def _wait_or_raise(self, refusal: HTTPError, attempt: int) -> None:
        told = {name.lower().removeprefix("x-"): value for name, value in refusal.headers.items()}
        is_spent = told.get("ratelimit-remaining") == "0"
        if refusal.code == 429 or (refusal.code == 403 and (is_spent or "retry-after" in told)):
            reset, after = told.get("ratelimit-reset", ""), told.get("retry-after", "")
            wait = int(reset) - time.time() + 1 if is_spent and reset.isdigit() else 60
            wait = max(int(after) if after.isdigit() else wait, 1)
            if wait > _LONGEST_WAIT:
                raise ForgeRefusal(f"{self.name}'s rate limit lasts {wait / 60:.0f} minutes more.")
            print(f"Waiting {wait:.0f} s for {self.name}'s rate limit.", file=sys.stderr)
            time.sleep(wait)
        elif refusal.code >= 500:
            time.sleep(attempt / 2)
        else:
            advice = (
                f"Check that {self.variable} may read"
                if self._token
                else f"Set {self.variable} for"
            )
            message = f"{self.name} answered {refusal.code}. {advice} {self.repository}."
            raise ForgeRefusal(message, refusal.code) from refusal


class GitHub(Forge):
    name, variable = "GitHub", "GH_TOKEN"

    def threads(self, since: str) -> Iterator[tuple[Json, str]]:
        listing = {"sort": "updated", "direction": "asc", "since": since}
        threads: dict[int, dict[int, Json]] = {}
        of_pull, may_push = cache(self._comments_of), cache(self._may_push)
        for comment in self._pages(f"/repos/{self.repository}/pulls/comments", **listing):
            root = comment.get("in_reply_to_id") or comment["id"]
            pull = comment["pull_request_url"].rpartition("/")[2]
            if root not in threads:
                threads[root] = {}
                if root != comment["id"] or comment["created_at"] < since:  # It began earlier.
                    earlier = (
                        c for c in of_pull(pull) if root in (c["id"], c.get("in_reply_to_id"))
                    )
                    threads[root] = {each["id"]: each for each in earlier}
            threads[root][comment["id"]] = comment
            said = [
                {"author": user["login"], "at": each["created_at"], "body": each["body"]}
                for _, each in sorted(threads[root].items())
                if (user := each.get("user"))
                and user.get("type") != "Bot"
                and not _A_BOT.search(user["login"])
                and (_is_a_member(each) or (_may_be_one(each) and may_push(user["login"])))
            ]
            url = f"{comment.get('html_url', '').partition('#')[0]}#discussion_r{root}"
            opening = threads[root].get(root, {})
            thread = {
                "is_whole": _begins_with(said, opening),
                "thread": root,
                "pull": pull,
                "path": comment.get("path"),
                "url": url,
            }
            yield {**thread, "comments": said}, comment.get("updated_at") or comment["created_at"]

    def _comments_of(self, pull: str) -> list[Json]:
        try:
            return list(self._pages(f"/repos/{self.repository}/pulls/{quote(pull)}/comments"))
        except ForgeRefusal as refusal:
            if refusal.status != 404:
                raise
            return []

    def _may_push(self, login: str) -> bool:
        path = f"/repos/{self.repository}/collaborators/{quote(login, safe='')}/permission"
        try:
            return self._get(self.api + path)[0].get("permission") in ("admin", "write")
        except ForgeRefusal as refusal:
            if not refusal.status:
                raise
            return False


def _begins_with(said: list[Json], comment: Json) -> bool:
    return bool(said) and said[0]["body"] == comment.get("body")


def _is_a_member(comment: Json) -> bool:
    return comment.get("author_association") in ("OWNER", "MEMBER", "COLLABORATOR")


def _may_be_one(comment: Json) -> bool:
    """A token from outside the organisation sees its private members as contributors."""
    return comment.get("author_association") == "CONTRIBUTOR"


class GitLab(Forge):
    name, variable = "GitLab", "GITLAB_TOKEN"

    def threads(self, since: str) -> Iterator[tuple[Json, str]]:
        project = f"/projects/{quote(self.repository, safe='')}"
        everyone = self._pages(f"{project}/members/all")
        members = {each["id"] for each in everyone if each.get("access_level", 0) >= _REPORTER}
        listing = {"state": "all", "order_by": "updated_at", "sort": "asc", "updated_after": since}
        for request in self._pages(f"{project}/merge_requests", **listing):
            for thread in list(
                self._pages(f"{project}/merge_requests/{request['iid']}/discussions")
            ):
                notes = [note for note in thread["notes"] if not note.get("system")]
                if not (
                    position := next((n["position"] for n in notes if n.get("position")), None)
                ):
                    continue  # It is on no file.
                said = [
                    {"author": author["username"], "at": note["created_at"], "body": note["body"]}
                    for note in notes
                    if (author := note["author"])["id"] in members
                    and not (author.get("bot") or _A_BOT.search(author["username"]))
                    and not (note.get("internal") or note.get("confidential"))
                ]
                place = {
                    "is_whole": _begins_with(said, notes[0]),
                    "pull": request["iid"],
                    "path": position.get("new_path"),
                }
                url = f"{request.get('web_url', '')}#note_{notes[0]['id']}"
                yield (
                    {"thread": thread["id"], **place, "url": url, "comments": said},
                    request["updated_at"],
                )


def forge_of(identity: str) -> Forge:
    """Another host's API must be named, or a repository's remote could ask for the token."""
    host, _, repository = identity.partition("/")
    setting = {name: value.strip() for name, value in os.environ.items()}.get
    github = setting("GITHUB_API_URL") or "https://api.github.com" * (host == "github.com")
    gitlab = setting("GITLAB_API_URL") or setting("CI_API_V4_URL")
    gitlab = gitlab or "https://gitlab.com/api/v4" * (host == "gitlab.com")
    if not repository or host == "local":
        raise ClientError("--reviews needs a checkout whose remote is on GitHub or GitLab.")
    if gitlab and host != "github.com" and (not github or "gitlab" in host):
        return GitLab(gitlab, repository, setting("GITLAB_TOKEN", ""))
    if github:
        return GitHub(github, repository, setting("GH_TOKEN") or setting("GITHUB_TOKEN", ""))
    raise ClientError(f"For {host}, set GITHUB_API_URL or GITLAB_API_URL to its API's address.")
