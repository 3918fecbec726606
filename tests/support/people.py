"""A person with a key, calling the routes and tools of the in-process server."""

import json
from urllib.parse import urlencode

from django.test import Client

from governance.access import keys, people, rights
from memories.projects.lookups import ensure_project
from mori.mcp_tools.registry import Call, call_tool
from mori_core.actors import Actor
from tests.support.server import SHOP, event


class Person:
    def __init__(self, name, role="write", *, projects=(), admin=False, key_name=""):
        console = Actor.console()
        self.user = people.ensure_user(actor=console, name=name)
        if role == "dreamer":
            people.set_rights(actor=console, user=self.user, trusted=True, admin=admin)
        self.key, self.secret = keys.create_key(
            actor=console,
            name=key_name or name,
            role=role,
            owner=self.user,
            projects=[ensure_project(console, project) for project in projects],
        )
        self.http = Client(headers={"X-Api-Key": self.secret})

    @property
    def actor(self):
        return keys.authenticate(self.secret)

    @property
    def in_person(self):
        self.user.refresh_from_db()
        return rights.actor_for(self.user)

    def browser(self):
        client = Client()
        client.force_login(self.user)
        return client

    def call(self, method, path, /, body=None, *, status=None, headers=None, **query):
        data = body if isinstance(body, bytes) else "" if body is None else json.dumps(body)
        target = f"{path}?{urlencode(query)}"
        response = self.http.generic(method, target, data, "application/json", headers=headers)
        code = response.status_code
        assert code == status if status else code < 300, (code, response.content)
        return response.json()

    def get(self, path, /, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def tool(self, tool_name, /, **arguments):
        return call_tool(Call(self.actor), tool_name, arguments)

    def capture(self, *events):
        return self.post("/api/events/batch", {"events": events})

    def say(self, text, session="s1", project=SHOP):
        """A prompt, then a dream."""
        self.capture(event(text, session=session, project=project))
        return self.post("/api/dream/run", wait=1)

    def save(self, name, body=None, project=SHOP, *, status=None, **fields):
        content = {"name": name, "body": body or f"About {name}.", "project": project, **fields}
        return self.post("/api/memories", content, status=status)

    def canon(self, name, body=None, project=SHOP, **fields):
        return self.save(name, body, project, tier="canonical", **fields)

    def read(self, name, project=SHOP, **options):
        return self.get(f"/api/memories/{name}", project=project, **options)

    def pending(self, **query):
        return self.get("/api/pending/json", **query)["items"]

    def leads(self):
        return self.proposals("lead")

    def proposals(self, status):
        return self.http.get("/api/pending/json", {"status": status}).json()["items"]

    def decide(self, action, *items, **more):
        """The error of each; "" where it was done."""
        seen = [
            {"write_id": item["id"], "revision": item["revision"], "with_duplicates": True}
            for item in items
        ]
        results = self.post("/api/pending/decide", {"action": action, "items": seen, **more})
        return [result["error"] for result in results["results"]]

    def approve_all(self):
        assert not any(self.decide("approve", *self.pending()))

    def brief(self, project=SHOP, **query):
        return self.get("/api/brief", project=project, **query)["text"]

    def start(self, session, project=SHOP, **origin):
        place = {"machine": "m1", "worktree": "/shop", "branch": "main", **origin}
        return self.post(
            "/api/sessions/start", {"session_id": session, "project": project, **place}
        )

    def search(self, words, project=SHOP, **query):
        results = self.get("/api/search", q=words, project=project, **query)["results"]
        return [hit["id"] for hit in results]
