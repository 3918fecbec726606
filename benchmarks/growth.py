"""Each parser's time on hostile text, at one size and at eight times that. Linear is 8x."""

from contextlib import suppress

from benchmarks.common import in_process, seconds

SIZE = 20_000
PIECES = [
    *(
        "a",
        " ",
        "\n",
        "a.",
        "a/",
        "a-",
        "[",
        "{",
        '{"',
        '"',
        "\\",
        "`",
        "<think>",
        "<!--",
        "# a\n",
        "|",
        "<",
        "*",
        "1.",
        "||",
    ),
    *(
        "token=",
        "token ",
        "sk-",
        "eyJ",
        "://a:",
        "@",
        "bearer ",
        "-----BEGIN PRIVATE KEY-----",
        "\x1b[",
    ),
    *(
        "mysql ",
        "[mori:begin]",
        "---\n",
        "# ",
        "- [ ] ",
        "not ",
        "we decided ",
        "aA",
        "<ide_a>",
        "\n ",
    ),
]

with in_process():
    from django.conf import settings

    from dreaming.distillers.local import LocalDistiller
    from dreaming.findings import Material, Segment
    from dreaming.llm.replies import find_items
    from ingest.documents.parsers import parse
    from memories.canon.anatomy import failed_checks
    from mori_client.gate.lockfiles import read_lockfile
    from mori_common.errors import ClientError
    from mori_common.harnesses.tool_calls import tool_event
    from mori_common.language.search_terms import terms_of
    from mori_common.playbooks.semver import Range
    from mori_common.redaction import redact
    from mori_common.text import clean, strip_injected
    from teamwork.requirements.requirements import _CHECKLIST_ITEM

    settings.MORI_EMBEDDINGS = False
    parsers = {
        "redaction": lambda text: redact(clean(strip_injected(text))),
        "hook payload": lambda text: tool_event("Bash", {"command": text}, text, failed=None),
        "transcript": lambda text: parse("a.jsonl", b'{"type": "session_meta"}\n' + text.encode()),
        "markdown": lambda text: parse("a.md", f"## Context\nx\n## Decision\n{text}".encode()),
        "rule file": lambda text: parse(
            ".cursor/rules/a.mdc", f"---\n{text}\n---\n{text}".encode()
        ),
        "status": lambda text: parse("adr/a.rst", f"Status\n======\n{text}".encode()),
        "manual": lambda text: LocalDistiller().distil(
            Material(None, 0, "", [Segment("document", f"Never {text}", "", "", form="prose")])
        ),
        "yarn.lock": lambda text: read_lockfile(
            "yarn.lock", f"# yarn lockfile v1\n{text}".encode()
        ),
        "version range": Range,
        "model reply": lambda text: find_items(text, "memories", "body"),
        "distiller": lambda text: LocalDistiller().distil(
            Material(None, 0, "", [Segment("prompt", text, "", "")])
        ),
        "anatomy": lambda text: failed_checks({"body": text}, []),
        "checklist": _CHECKLIST_ITEM.findall,
        "index terms": terms_of,
    }

    def cost(parser, piece, size):
        def run():
            with suppress(ClientError, ValueError):
                parser(piece * (size // len(piece)))

        return max(min(seconds(run) for _ in range(2)), 0.002)  # Below that is noise.

    for name, parser in parsers.items():
        costs = {
            piece: [cost(parser, piece, size) for size in (SIZE, SIZE * 8)] for piece in PIECES
        }
        piece, (small, large) = max(costs.items(), key=lambda item: item[1][1] / item[1][0])
        print(
            f"Growth of {name}: at worst {large / small:.0f}x ({large * 1e3:.0f} ms, on {piece!r})",
            flush=True,
        )
