"""A stand-in for GitHub's and GitLab's REST APIs, with two rows on a page."""

import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.models import Scripted

TOKEN = "forge-token-1234567890"


class Forge(Scripted):
    def __init__(self):
        super().__init__()
        self.comments, self.asked, self.refusals = [], [], {}

    def add(self, pull, body, *, path="pay.py", by="lin", role="MEMBER", to=None, at):
        self.comments.append(
            {
                "id": len(self.comments) + 1,
                "pull_request_url": f"{self.url}/repos/acme/shop/pulls/{pull}",
                "html_url": f"https://example.com/acme/shop/pull/{pull}#discussion_r1",
                "path": path,
                "body": body,
                "user": {"login": by, "type": "Bot" if by.endswith("[bot]") else "User"},
                "author_association": role,
                **dict.fromkeys(("created_at", "updated_at"), at),
                **({"in_reply_to_id": to} if to else {}),
            }
        )
        return len(self.comments)

    def answer(self, path, body, handler):
        query = dict(parse_qsl(urlsplit(handler.path).query))
        self.asked.append({**query, "path": path})
        if handler.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if refusal := self.refusals.pop(len(self.asked), None):
            return refusal[0], {"message": "API rate limit exceeded"}, refusal[1]
        if path.endswith("/permission"):
            return 200, {"permission": "write" if "/private/" in path else "read"}, {}
        rows, page = self._rows(path, query), int(query.get("page", 1))
        if rows is None:
            return 404, {"message": "Not Found"}, {}
        following = f'<{self.url}{path}?{urlencode({**query, "page": page + 1})}>; rel="next"'
        return (
            200,
            json.dumps(rows[2 * page - 2 : 2 * page]),
            {"Link": following} if rows[2 * page :] else {},
        )

    def _rows(self, path, query):
        since = query.get("since") or query.get("updated_after", "")
        recent = sorted(
            (c for c in self.comments if c["updated_at"] >= since), key=lambda c: c["updated_at"]
        )
        number = (re.search(r"/(\d+)/", path) or ["", ""])[1]
        of_pull = [each for each in self.comments if _pull(each) == number]
        people = {c["user"]["login"] for c in self.comments if c["author_association"] == "MEMBER"}
        requests = {_pull(c): {"iid": _pull(c), "updated_at": c["updated_at"]} for c in recent}
        return {
            "/repos/acme/shop/pulls/comments": recent,
            f"/repos/acme/shop/pulls/{number}/comments": of_pull,
            "/projects/acme%2Fshop/members/all": [
                {"id": name, "access_level": 30} for name in sorted(people)
            ],
            "/projects/acme%2Fshop/merge_requests": list(requests.values()),
            f"/projects/acme%2Fshop/merge_requests/{number}/discussions": [
                {
                    "id": f"d{root['id']}",
                    "notes": [
                        _note(c)
                        for c in of_pull
                        if root["id"] in (c["id"], c.get("in_reply_to_id"))
                    ],
                }
                for root in of_pull
                if "in_reply_to_id" not in root
            ],
        }.get(path)


def _pull(comment):
    return comment["pull_request_url"].rpartition("/")[2]


def _note(comment):
    name = comment["user"]["login"]
    said = {key: comment[key] for key in ("id", "body", "created_at")}
    return {
        **said,
        "system": False,
        "author": {"id": name, "username": name},
        "position": {"new_path": comment["path"]},
    }
