"""Two reviewers decide at the same moment, through a real server on Postgres."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.server import SHOP, Mori, event, migrated_database

pytestmark = pytest.mark.no_database


def at_once(*decisions):
    start = Barrier(len(decisions))

    def decide(reviewer, card, action):
        seen = {"write_id": card["id"], "revision": card["revision"]}
        seen |= {"live_version": card["live_version"]} if card["live_version"] else {}
        start.wait()
        body = {"action": action, "items": [seen], "note": "No"}
        return reviewer.post("/api/pending/decide", body)["results"][0]["error"]

    with ThreadPoolExecutor(len(decisions)) as pool:
        return list(pool.map(lambda decision: decide(*decision), decisions))


def test_one_wins_and_the_other_is_told(tmp_path):
    with Mori(tmp_path, DATABASE_URL=migrated_database()) as server:
        alice, bob = server.client("alice"), server.client("bob")
        rita, rob = server.client("rita", "dreamer"), server.client("rob", "dreamer")

        def save(person, name, body):
            memory = {"name": name, "body": body, "tier": "canonical", "project": SHOP}
            return person.post("/api/memories", memory)

        def card(saved):
            return rita.get(f"/api/pending/{saved['pending_id']}")

        for turn in range(5):
            same = card(save(alice, f"same-{turn}", f"Topic{turn}"))
            errors = at_once((rita, same, "approve"), (rob, same, "reject"))
            assert sorted(errors)[0] == ""
            assert ("rita approved" in errors[1]) != ("rob rejected" in errors[0])

            save(rita, f"rule-{turn}", "Old")
            one, other = (card(save(p, f"rule-{turn}", p.key[-6:])) for p in (alice, bob))
            errors = at_once((rita, one, "approve"), (rob, other, "approve"))
            assert sorted(map(bool, errors)) == [False, True]
            assert (
                rita.get(f"/api/memories/rule-{turn}")["body"]
                == [one, other][errors.index("")]["body"]
            )

        save(rita, "yarn", "We prefer Yarn over pnpm")
        alice.capture(event("From now on we prefer pnpm over Yarn"))
        bob.capture(event("Never use Yarn. We prefer pnpm over Yarn.", session="s2"))
        rita.post("/api/dream/run", wait=1)
        rivals = [
            c for c in rita.get("/api/pending/json")["items"] if c["operation"] == "supersede"
        ]
        rita.post(
            "/api/pending/decide", {"action": "split", "items": [{"write_id": rivals[1]["id"]}]}
        )
        one, other = (card({"pending_id": rival["id"]}) for rival in rivals[:2])
        errors = at_once((rita, one, "approve"), (rob, other, "approve"))
        assert sorted(errors)[0] == ""
        assert "has replaced yarn since" in sorted(errors)[1]
        server.run("audit", "verify")
