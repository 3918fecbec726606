"""Fits `dreaming/distillers/weights.json`: `python -m benchmarks.fit`.

It reads the real sessions that are not held out, and model-written prompts. Those are far richer in
rules than real ones, so they count for less and get a base rate of their own.
"""

import json
from pathlib import Path

from benchmarks.common import in_process
from benchmarks.sessions import hits, sessions_or_exit

WRITTEN = Path(__file__).with_name("prompts") / "typed.tsv"
WRITTEN_WEIGHT, PENALTY = 0.15, 10  # Chosen by leaving out one person at a time.
CREDIT = (
    "Fitted on sessions from entireio/cli (MIT, (c) 2026 Entire Inc.) and edobry/minsky (MIT, (c)"
    " 2025 Eugene Dobry), model-labelled, and on model-written prompts."
)


def written_prompts():
    """(label, prompt, the part that lasts)."""
    return [(*line.split("\t"), "")[:3] for line in WRITTEN.read_text("utf-8").splitlines()]


def main():
    from dreaming.distillers.judge import WEIGHTS_FILE
    from dreaming.distillers.remarks import read_remarks
    from dreaming.distillers.signals import SAID_BY_THE_USER, STARTING_WEIGHTS
    from governance.review.tuning import Example, fit_corrections
    from mori_client.common.voices import Voice, passages

    def examples(prompt, quote, weight, *more):
        said = [passage for passage in passages("prompt", prompt) if passage.voice == Voice.USER]
        for remark in (remark for passage in said for remark in read_remarks(passage.text)):
            expected = sum(STARTING_WEIGHTS[signal] for signal in remark.signals)
            lasts = bool(quote) and hits(remark.sentence, quote)
            yield Example({*remark.signals, *more}, expected, lasts, weight)

    # By text and time, since a forked session repeats its parent's prompts.
    real = {
        (event["text"], event.get("at")): session.labels.get(index, {}).get("quote", "")
        for session in sessions_or_exit()
        if not session.is_held_out
        for index, event in enumerate(session.events)
        if event["kind"] == "prompt"
    }
    rows = [row for (text, _), quote in real.items() for row in examples(text, quote, 1)]
    for label, text, quote in written_prompts():
        rows += examples(text, quote, WRITTEN_WEIGHT, "written") if label != "maybe" else []
    corrections = fit_corrections(rows, PENALTY, free=[SAID_BY_THE_USER, "written"])
    weights = {n: round(w + corrections.get(n, 0), 2) for n, w in STARTING_WEIGHTS.items()}
    WEIGHTS_FILE.write_text(json.dumps({"credit": CREDIT, "weights": weights}, indent=2) + "\n")
    print(f"Fitted {len(weights)} weights on {len(rows):,} sentences.")


if __name__ == "__main__":
    with in_process():
        main()
