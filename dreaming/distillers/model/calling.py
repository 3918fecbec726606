"""Distils with the server's own model, in as many calls as its window needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from dreaming.distillers.model import prompting
from dreaming.distillers.model.background import MAX_BYTES, Background, background_for
from dreaming.distillers.model.window import first_part, size_of
from dreaming.findings import Distillate, Finding, Material
from dreaming.llm import gateway, traits
from dreaming.llm.failures import CutOff, Declined, TooLong
from mori_common.home import fingerprint
from mori_core.errors import Refusal

_LEAST_ROOM, _ANY_RECORD = 600, 10**7  # Bytes.


class ModelDistiller:
    @property
    def name(self) -> str:
        return gateway.model_for("dream")

    def distil(self, material: Material) -> Distillate:
        return self.distil_together([material])[0]

    def distil_together(self, materials: Sequence[Material]) -> list[Distillate]:
        """Distil several small materials, of one person in one project, in a shared call."""
        is_worth_it = any(map(prompting.is_worth_a_call, materials))
        result = _ask_in_parts(materials) if is_worth_it else Distillate([])
        shares = zip(materials, prompting.share_out(result.findings, materials), strict=True)
        complete = partial(prompting.with_local_findings, was_judged=not result.note)
        return [
            replace(result, findings=own if result.failure else complete(material, own))
            for material, own in shares
        ]


def _ask_in_parts(materials: Sequence[Material]) -> Distillate:
    record, earlier = prompting.record_of(materials), materials[0].done
    findings, note, room, done = list[Finding](), "", call_room(), list(earlier)
    background_within = cache(partial(background_for, materials))  # Cached, since it runs searches.
    while record:
        part, rest = first_part(record, room - background_room(room))
        if not (part := [line for line in part if fingerprint(line) not in earlier]):
            record = rest
            continue
        background = background_within(background_room(room))
        try:
            result = _ask(materials, background, part)
        except TooLong as failure:
            # Either the window has just become known, or this text takes more tokens than most.
            refused, known = min(room, size_of([*background.lines, *part])), call_room()
            room = known if known < refused else refused // 2
            if room >= _LEAST_ROOM:
                continue
            result = Distillate([], failure)
        except Declined as failure:
            result, note = Distillate([]), f"{failure} That part was distilled without it."
        except Refusal as failure:
            result = Distillate([], failure)
        findings, record = findings + result.findings, rest
        if result.failure:
            return Distillate(findings, result.failure, done=done)
        done += [] if note else map(fingerprint, part)
    return Distillate(findings, note=note)


def call_room() -> int:
    """The bytes that one call has for its background and its record."""
    room = traits.question_room(gateway.traits_for("dream"), prompting.MAX_REPLY_TOKENS)
    if not room:
        return _ANY_RECORD
    return min(max(room - len(prompting.INSTRUCTIONS) - 100, _LEAST_ROOM), _ANY_RECORD)


def parts_of(record: list[str], room: int) -> Iterator[list[str]]:
    """Split a record into the part that each call is sent."""
    while record:
        part, record = first_part(record, room - background_room(room))
        yield part


def background_room(room: int) -> int:
    return min(MAX_BYTES, room // 3)


def _ask(materials: Sequence[Material], background: Background, record: list[str]) -> Distillate:
    reply = gateway.ask(prompting.question_for(materials, background, record))
    findings, is_whole = prompting.read_answer(reply.text, background.named)
    if is_whole:
        return Distillate(findings)
    if reply.cut_off or findings:
        return Distillate(findings, gateway.reject(reply, "was cut off", CutOff))
    return Distillate(findings, gateway.reject(reply, "is not the JSON asked for"))
