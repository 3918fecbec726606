"""The sentences that the local judge is fitted on, each with how lasting it is, from 0 to 1.

A real one has its public label, and a model's grade from 0 to 9. `prompts/grades.tsv` names each
graded sentence by its event and by a fingerprint of four of its words, so it holds none of them.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sessions import ALL_TEAMS, hits, read_rows, sessions_or_exit
from mori_common.home import fingerprint
from mori_common.language.sentences import short_sentences
from tests.support.services import outside_data

PROMPTS = Path(__file__).with_name("prompts")
WRITTEN, REVIEWS = "model-written", "review threads"


@dataclass(frozen=True)
class Sample:
    source: str  # A team, `WRITTEN` or `REVIEWS`.
    sentence: str
    target: float
    setting: object = None
    is_labelled: bool = False


def marks_of(text):
    words = re.findall(r"\w+", text.lower())
    return [fingerprint(" ".join(words[i : i + 4]))[:8] for i in range(max(len(words) - 3, 1))]


def _grader():
    graded = defaultdict(dict)
    for line in (PROMPTS / "grades.tsv").read_text().splitlines():
        place, mark, grade = line.split("\t")
        graded[place][mark] = int(grade) / 9
    return lambda place, text: max(graded[place].get(mark, 0) for mark in marks_of(text))


def real_samples():
    """Each prompt once, since a forked session repeats its parent's."""
    from django.contrib.auth.models import User

    from dreaming.distillers.local.prompts import turns_in
    from dreaming.distillers.model.record import ON_REFUSING
    from dreaming.sessions.reading import segments_of
    from ingest.models import Event, Session

    grade_of, seen, stored = _grader(), set(), Session(pk=1, owner=User())
    for session in sessions_or_exit(*ALL_TEAMS):
        events = [
            Event(number=index, kind=event["kind"], text=event["text"], data=event)
            for index, event in enumerate(session.events)
        ]
        for segment, setting in turns_in([], list(segments_of(stored, events))):
            if (key := (session.project, segment.text)) in seen:
                continue
            seen.add(key)
            index = int(segment.link.rpartition("-")[2])
            label = session.labels.get(index)
            for sentence in short_sentences(segment.text):
                grade = grade_of(f"{session.name}:{index}", sentence)
                kind = label["label"] if label and hits(sentence, label["quote"]) else ""
                target = {"keep": 0.6 + 0.4 * grade, "maybe": 0.4 + 0.45 * grade}.get(kind)
                # Only prompts were labelled, so a refusal's words have their grade alone.
                target = target or grade * (1 if segment.form == ON_REFUSING else 0.6)
                yield Sample(session.project, sentence, target, setting, bool(kind))


def review_samples():
    from mori_common.language.voices import passages, users_words

    grade_of = _grader()
    for path in sorted(outside_data("data", "reviews").glob("*.jsonl.gz")):
        for comment in (comment for thread in read_rows(path) for comment in thread["comments"]):
            for sentence in short_sentences(users_words(passages("prompt", comment["body"]))[:900]):
                yield Sample(REVIEWS, sentence, grade_of(f"review:{comment['id']}", sentence))


def written_samples():
    """Only the plain cases: `prompts/typed.tsv` has a label, a prompt and the part that lasts."""

    for line in (PROMPTS / "typed.tsv").read_text("utf-8").splitlines():
        label, prompt, quote = (*line.split("\t"), "")[:3]
        for sentence in short_sentences(prompt) if label != "maybe" else ():
            yield Sample(WRITTEN, sentence, float(bool(quote) and hits(sentence, quote)))
