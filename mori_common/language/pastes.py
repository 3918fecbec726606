"""Tells what a person typed from what they pasted: logs, code, quotations and bots' reviews."""

import re
from collections.abc import Iterator
from itertools import groupby

_FENCE = re.compile(r'\s*(```|~~~|""")')
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,2}[.)])\s+\S")
_OUTPUT = re.compile(
    r"""\s*(?:
      [>$❯➜⎿⏺●✻│┃|╭╰┌└├✓✔✗✘×⨯◇◆](?:\s|$) | [▀-▟] | [=─━-]{3} | @@\s | diff\ --git | [{}\]]
    | \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d: | \[?\d\d:\d\d:\d\d
    | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d | at\ \S+.{0,200}:\d+\)?$ | File\ " | Traceback\ \( | E\ {3}
    | [\w./-]{1,200}\.\w{1,5}(?::\d+:|\(\d+,\d+\)) | \d+\ +[+|│-](?!\ [a-zA-Z]) | \d+:\d+\ {2}
    | [\w.]{0,80}(?:Error|Exception|\wWarning)(?:\ ?\[\w+\])?: | Uncaught | Caused\ by:
    | (?:error|fatal|panic|remote)(?:\[\w+\])?: | npm\ (?:ERR|WARN|warn|error)
    | \[?(?:FAIL|FAILED|PASS|DEBUG|INFO|TRACE)\b | \[(?:ERROR|WARN) | .{0,200}\(ctrl\+\w\ to\ \w+\)
    | \\\ No\ newline | On\ branch\ \S+$ | Your\ branch\ (?:is|and)\ .{0,30}' | nothing\ to\ commit
    | (?:Already\ on|Switched\ to\ (?:a\ new\ )?branch)\ ' | Already\ up\ to\ date\.$ | \(use\ "git
    | Changes\ (?:not\ staged\ for\ commit|to\ be\ committed): | \d+\ files?\ changed,\ \d
    | (?:GET|POST|PUT|PATCH|DELETE)\ /\S*\ \d{3}\b | \w+:\ (?:'.*'|".*"|[\d.]+|true|false|null),$
    )""",
    re.VERBOSE,
)
# A person may begin a line like this too, so it counts only beside other lines.
_ALERT = re.compile(
    r"\s*(?:(?:ERROR|WARN|WARNING|NOTICE)\b|(?:warning|hint):|[+-][^\s>]|#\s|\w+ ?= ?[^\s=]"
    r"|\[[\w:./ @-]{2,40}\](?![(:]))"
)
_CODE = re.compile(
    r"""\s*(?://|/\*|<!--|\#!|\#include|</?[a-zA-Z][^<>]{0,200}>\s*$|(?:async\ )?def\ \w+\(
    | class\ \w+[(:] | from\ [\w.]+\ import\ | import\ [\w.]+$ | (?:const|let|var)\ \w+\ ?=
    | "[\w-]+":\ )""",
    re.VERBOSE,
)
_SEVERITY = re.compile(r"(?im)^[^\w\n]{0,20}(?:high|medium|low|critical) severity[^\w\n]*$")
_BOT = re.compile(
    r"(?m)Potential issue|Refactor suggestion|Prompt for AI Agents|Committable suggestion"
    r"|Nitpick|Verify each finding|Fix in Cursor|Useful\? React with|\bP[0-3] Badge\b"
    r"|^[^\w\n]{0,20}(?:\[P[0-3]\]|[\w-]{1,60}\[bot\]|coderabbitai|Copilot AI)"
    r"|^In @?`?\S+`? (?:around|at) lines? \d|^Suggested change$|^Comment on lines? [+-]?\d"
)
# A review that names no bot is recognised by its impersonal prose about named code.
_ADVICE = re.compile(r"(?:^|[.;,] )[Cc]onsider \w+ing\b")
_DESCRIPTION = re.compile(r"\W{0,20}(?:The|This|When|If|In) (?s:.{250,})\.\s*$")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]|\w\(\)|\blines? \d")
_INTRODUCTION = re.compile(
    r"(?i)\b(?:(?:this|following|got|got some|more) (?:\w+ )?(?:feedback|review|comments?)\b"
    r"[^:.\n]{0,70}|(?:this|following|got|here(?:'s| is| are) the) (?:\w+ )?(?:output|logs?|errors?"
    r"|warnings?)|(?:copilot|coderabbit|\w*bot|reviewer|ci|it|you) (?:says|said|wrote|commented"
    r"|prints|printed|complains|suggests)(?: this)?):(?:\s+|$)"
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|i'[dm]|we|let'?s|our|from now on)\b")
# How a person goes on after a paste. Bots give orders too, so it counts only at the very end.
_CLOSING_ORDER = re.compile(
    r"(?:Always|Never|Remember|Don['’]t|Do not|Also|Now|Can you|Fix(?! in )|Investigate|Debug"
    r"|Explain|Find|Help|Look|Address|Resolve|Figure out)\b,? .{1,280}$"
)
_ASKS = re.compile(r"(?i)(?:(?:can|could|why|what|how|please)\b[\w ,'’-]{5,200}[?:.] +)+")
_SCREEN = re.compile(r"(?m)^\s*[⏺⎿●✻▀-▟]")  # A copy of an agent's terminal; its text is indented.
_SHELL_PROMPT = re.compile(r"(?<![\w`])[\w.-]{1,32}@[\w.-]{1,64}[: ][~/]\S{0,200} ?[$#%] \S")
_TO_REMEMBER = re.compile(r"(?i)\s*(?:please )?remember(?: that\b| this:|:).*\n?")


def split_pasted(text: str) -> Iterator[tuple[str, bool]]:
    """Consecutive stretches of `text`, each with whether it was pasted."""
    for pasted, pieces in groupby(_judged(_blocks(text)), key=lambda piece: piece[1]):
        yield "".join(piece for piece, _ in pieces), pasted


def _blocks(text: str) -> list[str]:
    """Paragraphs with their trailing blank lines. A fenced block is one, blank lines and all."""
    blocks: list[list[str]] = [[]]
    fence, has_ended = "", False
    for line in text.splitlines(keepends=True):
        opening = None if fence else _FENCE.match(line)
        if line.strip() and (has_ended or opening):
            blocks.append([])
        blocks[-1].append(line)
        if opening:
            fence = "" if line.count(opening[1]) > 1 else opening[1]
            has_ended = not fence
        elif fence:
            has_ended = fence in line
            fence = "" if has_ended else fence
        else:
            has_ended = not line.strip()
    return ["".join(lines) for lines in blocks if lines]


def _judged(blocks: list[str]) -> Iterator[tuple[str, bool]]:
    in_paste = False  # A review runs on for paragraphs, until the person speaks again.
    for previous, block, following in zip(["", *blocks], blocks, [*blocks[1:], ""]):
        asked = _TO_REMEMBER.match(previous)
        is_under_a_mark = len(previous) < 150 and not asked and _is_review(previous)
        is_introduced = previous.rstrip().endswith(":")
        if _FENCE.match(block):
            in_paste = False
            # "Remember that the command is", and then the command.
            yield block, not asked or previous.rstrip().endswith((".", "!"))
        elif not (in_paste or is_under_a_mark) and (asking := _TO_REMEMBER.match(block)):
            yield asking[0], False
            yield from _lines(block[asking.end() :], in_paste=False)
        elif (introduction := _INTRODUCTION.search(block[:300])) and not in_paste:
            in_paste = True
            yield block[: introduction.end()], False
            yield from _lines(block[introduction.end() :], in_paste=True, is_last=not following)
        elif (terminal := _SHELL_PROMPT.search(block[:1_000])) and not in_paste:
            in_paste = True
            yield from _lines(block[: terminal.start()], in_paste=False)
            yield from _lines(block[terminal.start() :], in_paste=True, is_last=not following)
        elif (
            is_under_a_mark
            or _is_review(block)
            or (_SEVERITY.match(following) and block.strip().count("\n") == 0)
        ):
            in_paste = True
            yield from _lines(block, in_paste=True)
        elif (in_paste or _SCREEN.search(previous)) and _is_indented(block):
            in_paste = True
            yield block, True
        else:
            closes = not (following or is_introduced) and _CLOSING_ORDER.match(block.strip())
            in_paste = in_paste and not (closes or _sounds_typed(block))
            yield from _lines(block, in_paste=in_paste, is_last=not following)


def _is_indented(block: str) -> bool:
    return all(line.startswith("  ") for line in block.splitlines() if line.strip())


def _is_review(block: str) -> bool:
    if _SEVERITY.search(block) or _BOT.search(block):
        return True
    if len(block) < 150 or _FIRST_PERSON.search(block):
        return False
    describes_code = _DESCRIPTION.match(block) and len(_IDENTIFIER.findall(block)) > 2
    return bool(describes_code or _ADVICE.search(block))


def _sounds_typed(text: str) -> bool:
    words = text.strip()
    first = words.partition(" ")[0].replace("'", "").rstrip(",:.")
    is_casual = first.isalpha() and first.islower()
    is_personal = (
        words.endswith("?") or words.startswith("Please") or _FIRST_PERSON.search(words[:40])
    )
    return len(words) < 300 and bool(is_casual or is_personal) and not _is_machine_line(words)


def _lines(block: str, *, in_paste: bool, is_last: bool = False) -> Iterator[tuple[str, bool]]:
    lines = block.splitlines(keepends=True)
    written = [line for line in lines if line.strip()]
    strong = sum(map(_is_machine_line, written))
    weak = sum(bool(_ALERT.match(line)) for line in written) if len(written) > 1 else 0
    mostly_machine = (strong > 0 or weak > 1) and (strong + weak) * 2 >= len(written)
    for number, line in enumerate(lines):
        if not (number or in_paste) and _is_machine_line(line) and (asking := _ASKS.match(line)):
            yield asking[0], False  # And then a log, on the same line.
            line = line[asking.end() :]
        is_edge = number in (0, len(written) - 1) and (len(written) > 1 or not in_paste)
        closes = is_last and number > 0 and _CLOSING_ORDER.match(line.rstrip())
        frames_it = is_edge and (closes or _sounds_typed(line) or line.rstrip().endswith(":"))
        is_plain = not (in_paste or mostly_machine) or (frames_it and not _ALERT.match(line))
        yield line, bool(line.strip()) and (_is_machine_line(line) or not is_plain)


def _is_machine_line(line: str) -> bool:
    if line.rstrip("\r\n").endswith(" " * 8):  # Copied from a terminal, padding and all.
        return bool(line.strip())
    if item := _LIST_ITEM.match(line):
        return bool(_CODE.match(line[item.end() - 1 :][:400]))
    start, text = line[:400], line.strip()
    symbols = sum(map(text.count, "{}()[]=;<>|\\"))
    words = text.split()
    is_wordy = "`" in text or sum(map(str.isalpha, words)) * 2 >= len(words)
    is_dense = symbols > 3 and symbols * 5 > len(text) and not is_wordy
    ends_as_code = text.endswith(("{", ");", "};")) or line.startswith(("    ", "\t"))
    return bool(is_dense or ends_as_code or _OUTPUT.match(start) or _CODE.match(start))
