"""`mori msg`, `mori who`, `mori watch` and `mori nats`."""

import json
import time
from datetime import timedelta
from urllib.parse import quote

from mori_client.commands.common import project_of
from mori_client.transport import Server, ServerError
from mori_common.command_line import Commands, Options, add_command, add_group, show
from mori_common.compat import parse_iso
from mori_common.types import Json

_OVERLAP = timedelta(seconds=10)  # A change can commit a little after the time that it bears.


def register(commands: Commands) -> None:
    actions = add_group(commands, "msg", "Send and read messages between agents")
    parser = add_command(actions, "send", send, project=True, data=True)
    parser.add_argument("to", metavar="TO", help="a person's or a key's name, or broadcast")
    types = ("task", "question", "decision", "broadcast")
    parser.add_argument("type", choices=types, help="a decision also becomes a proposal")
    parser.add_argument("words", nargs="+", metavar="TEXT", help="the message")
    for name, run in (("reply", reply), ("ack", acknowledge), ("done", finish)):
        parser = add_command(actions, name, run, data=True)
        parser.add_argument("id", metavar="ID", help="a message's first 8 characters")
        parser.add_argument("words", nargs="*", metavar="TEXT", help="what to say")
    parser = add_command(actions, "inbox", inbox, data=True)
    parser.add_argument("--all", action="store_true", help="read and acknowledged ones too")
    parser = add_command(actions, "thread", thread, data=True)
    parser.add_argument("id", metavar="ID", help="of any message in it")
    add_command(commands, "who", who, project=True, data=True)
    parser = add_command(commands, "watch", watch, data=True)
    parser.add_argument("--project", "-p", help="default: every project that you may see")
    parser.add_argument("--since", default="1m", help="where to begin (default: 1m ago)")
    actions = add_group(commands, "nats", "Use the server's NATS bus")
    add_command(actions, "ping", ping)
    add_command(actions, "sub", subscribe, data=True)
    parser = add_command(actions, "pub", publish, project=True)
    parser.add_argument("words", nargs="+", metavar="TEXT", help="the note")
    parser.add_argument("--subject", default="", help="default: cc.KEY")


def _post(options: Options, **message: str) -> None:
    sent = Server.configured().post("/api/messages", {**message, "body": " ".join(options.words)})
    show(options, sent, f"Sent {sent['type']} {sent['id'][:8]} to {sent['to']}.")


def _list(options: Options, answer: Json) -> None:
    show(options, answer, "\n".join(m["text"] for m in answer["messages"]) or "No messages.")


def send(options: Options) -> None:
    """Send a message. It arrives in the recipient's next brief, or at its next prompt."""
    _post(options, to=options.to, type=options.type, project=project_of(options))


def reply(options: Options) -> None:
    """Answer a message."""
    _post(options, type="reply", reply_to=options.id)


def acknowledge(options: Options) -> None:
    """Say that you have taken a message on."""
    _post(options, type="ack", reply_to=options.id)


def finish(options: Options) -> None:
    """Say that a task is done."""
    _post(options, type="done", reply_to=options.id)


def inbox(options: Options) -> None:
    """List this key's unread messages, and the tasks and questions that it has not taken on."""
    _list(options, Server.configured().get("/api/messages", unacked=not options.all))


def thread(options: Options) -> None:
    """Print a message with all of its thread."""
    _list(options, Server.configured().get(f"/api/messages/{quote(options.id, safe='')}"))


def who(options: Options) -> None:
    """List who has worked in this project in the last 15 minutes."""
    answer = Server.configured().get("/api/sessions/live", project=project_of(options))
    show(options, answer, "\n".join(s["text"] for s in answer["sessions"]) or "Nobody.")


def watch(options: Options) -> None:
    """Print messages, approvals and handoffs as they happen, until Ctrl-C."""
    server, since = Server.configured(), options.since
    answer = server.get("/api/updates", since=since, project=options.project)
    seen: set[int] = set()
    while True:
        for update in (update for update in answer["updates"] if update["id"] not in seen):
            when = parse_iso(update["ts"]).astimezone()
            line = f"{when:%H:%M:%S} {update['project'] or 'global'}: {update['text']}"
            print(json.dumps(update) if options.json else line, flush=True)
        seen = {update["id"] for update in answer["updates"]}
        since = (parse_iso(answer["now"]) - _OVERLAP).isoformat()
        time.sleep(1)
        try:
            answer = server.get("/api/updates", since=since, project=options.project)
        except ServerError as error:
            if not error.may_pass:
                raise


def ping(options: Options) -> None:
    """Check that the server can use NATS."""
    print(Server.configured().get("/api/bus/ping")["detail"])


def publish(options: Options) -> None:
    """Publish a note that every key can read."""
    note = {"text": " ".join(options.words), "subject": options.subject}
    answer = Server.configured().post("/api/bus", {**note, "project": project_of(options)})
    print(f"Published to {answer['subject']}.")


def subscribe(options: Options) -> None:
    """Print the last ten notes."""
    answer = Server.configured().get("/api/bus")
    show(options, answer, "\n".join(answer["notes"]) or "No notes.")
