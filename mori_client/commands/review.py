"""`mori review`: the desk, in a terminal."""

from __future__ import annotations

import sys

from mori_client.commands.common import project_of
from mori_client.commands.editor import edits_to
from mori_client.commands.one_memory import in_words
from mori_client.transport import Server, ServerError
from mori_common.command_line import Commands, Options, add_command, ago, show
from mori_common.errors import ClientError
from mori_common.text import count, one_line, spell_out
from mori_common.types import Json

_PROMPT = (
    "a approve, g without its guard, w as working, b keep both, e edit, r reject, s snooze,"
    " n next, z undo, q quit: "
)
_VERDICTS: dict[str, tuple[str, Json]] = {
    "a": ("Approved", {"action": "approve"}),
    "g": ("Approved, without its guard", {"action": "unguarded"}),
    "w": ("Approved as working", {"action": "approve", "edits": {"tier": "working"}}),
    "b": ("Approved, and both kept", {"action": "keep-both"}),
    "s": ("Snoozed for a week", {"action": "snooze"}),
}


def register(commands: Commands) -> None:
    parser = add_command(commands, "review", review, project=True, data=True)
    parser.add_argument("--all-projects", action="store_true", help="every project you review")
    parser.add_argument("--list", action="store_true", help="only list what waits")


def review(options: Options) -> None:
    """Go through the proposals that wait, best first. It needs a dreamer key in MORI_CLIENT_KEY.
    With no terminal to ask on, it lists them."""
    server = Server.configured()
    cards = _waiting(server, None if options.all_projects else project_of(options))
    if (
        options.json
        or options.list
        or not cards
        or not (sys.stdin.isatty() and sys.stdout.isatty())
    ):
        lines = [
            f"{c['id']}  {c['project'] or 'global'}  {one_line(c['title'], 100)}" for c in cards
        ]
        nothing = "Nothing waits." + " Try --all-projects." * (not options.all_projects)
        return show(options, {"items": cards}, spell_out("\n".join(lines)) or nothing)
    place, decided = 0, list[int]()
    while place < len(cards):
        card = server.get(f"/api/pending/{cards[place]['id']}")
        if card["status"] != "pending":
            place += 1
            continue
        print(spell_out(f"\n--- {place + 1} of {len(cards)} ---\n{_in_words(card, cards[place])}"))
        try:
            if (key := input(_PROMPT).strip()) == "q":
                break
            if key == "n":
                place += 1
            elif key == "z" and decided:
                _decide(server, {"id": cards[decided[-1]]["id"]}, {"action": "undo"})
                place = decided.pop()
            else:
                print(_act(server, card, key))
                decided.append(place)
                place += 1
        except ClientError as error:
            print(f"Not done. {error}")
    return print(f"Decided: {count(len(decided), 'proposal')}.")


def _waiting(server: Server, project: str | None) -> list[Json]:
    try:
        answer = server.get("/api/pending/json", project=project, order="worth", limit=1_000)
    except ServerError as error:
        if error.status != 403:
            raise
        raise ClientError(
            "Reviewing needs a dreamer key, which agents must not have. Make one with `mori key"
            " create NAME --role dreamer --user YOU`, and run: MORI_CLIENT_KEY=… mori review"
        ) from error
    items = answer["items"]
    return [
        {**item, "alike": [other["body"] for other in items if other["duplicate_of"] == item["id"]]}
        for item in items
        if not item["duplicate_of"] and not item["snoozed"]
    ]


def _in_words(card: Json, listed: Json) -> str:
    lines = [*in_words(card), f"Proposed by {card['proposed_by']}, {ago(card['created_at'])}."]
    if card["existing_body"] is not None:
        lines += [
            f"{f['field']}: {f['before']!r} to {f['after']!r}" for f in card["diff"]["fields"]
        ]
        lines.append(card["diff"]["body_diff"])
    lines += [f"Decided with it: {one_line(body, 200)}" for body in listed["alike"]]
    lines += [f"It failed a check: {name}" for name in card["checks"]]
    return "\n".join([*lines, f"Approving: {' '.join(card['approving'])}"])


def _act(server: Server, card: Json, key: str) -> str:
    if key == "e":
        with edits_to(card) as edits:
            if not edits:
                raise ClientError("Nothing was changed, so it was not approved.")
            _decide(server, card, {"action": "approve", "edits": edits})
        return "Approved, with your edits."
    if key == "r":
        note = input("Why? (Enter: not worth keeping) ").strip()
        reason = "other" if note else "low-value"
        _decide(server, card, {"action": "reject", "reason": reason, "note": note})
        return "Rejected."
    if key not in _VERDICTS:
        raise ClientError("Type one of those letters.")
    _decide(server, card, _VERDICTS[key][1])
    return f"{_VERDICTS[key][0]}."


def _decide(server: Server, card: Json, verdict: Json) -> None:
    seen = {name: card[name] for name in ("revision", "live_version", "heir") if card.get(name)}
    item = {"write_id": card["id"], "with_duplicates": True, **seen}
    [result] = server.post("/api/pending/decide", {**verdict, "items": [item]})["results"]
    if result["error"]:
        raise ClientError(result["error"])
