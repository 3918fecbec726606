"""Fits the local judge: `pip install -e ".[fit]"`, then `python -m benchmarks.fit`.

It fits nine. Eight leave out one team each, and go to `FOLDS`, where `benchmarks.dreams` scores
each on that team. The ninth has all teams, and is the one that ships.
"""

import multiprocessing
import random
from pathlib import Path

import numpy as np

from benchmarks.common import in_process
from benchmarks.samples import REVIEWS, WRITTEN, real_samples, review_samples, written_samples
from benchmarks.sessions import CREDIT

FOLDS = Path(__file__).parents[1] / ".venv" / "judges"
EPOCHS, JUNK_KEPT, WRITTEN_AN_EPOCH = 3, 0.35, 900
WRITTEN_WEIGHT, REVIEW_WEIGHT, LOOSENESS = 0.4, 0.3, 5
RAREST = 3  # A word or a pair must be in this many sentences.
_shared = {}  # With the forked workers.


def weights_of(samples):
    """Written rules are longer than written chores, and a judge would learn only that. So the
    written samples are weighed until their lengths are spread as the real ones' are."""
    sources, targets = np.array([s.source for s in samples]), np.array([s.target for s in samples])
    lengths = np.array([min(len(s.sentence.split()) // 3, 9) for s in samples])
    is_real = ~np.isin(sources, [WRITTEN, REVIEWS])
    weights = np.where(is_real, 1, REVIEW_WEIGHT)
    for length in range(10):
        for share, side, total in ((targets, 1, 0.2), (1 - targets, 0, 0.8)):
            written = (sources == WRITTEN) & (lengths == length) & (targets == side)
            wanted = share[is_real & (lengths == length)].sum() / share[is_real].sum() * total
            each = wanted * (sources == WRITTEN).sum() / max(written.sum(), 1)
            weights[written] = WRITTEN_WEIGHT * min(each, 3)
    return weights


def logistic(rows, targets, weights, looseness):
    """For targets between 0 and 1."""
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    both, sides = sparse.vstack([sparse.csr_matrix(rows)] * 2), np.repeat([1, 0], len(targets))
    shares = np.concatenate([weights * targets, weights * (1 - targets)])
    return LogisticRegression(C=looseness, max_iter=500).fit(both, sides, shares)


def fit_words(samples, weights):
    from scipy import sparse

    from dreaming.judge.scoring import BUCKETS, buckets_of

    buckets = [buckets_of(sample.sentence) for sample in samples]
    cells = [(len(own) ** -0.5, row, bucket) for row, own in enumerate(buckets) for bucket in own]
    values, *places = zip(*cells, strict=True)
    rows = sparse.csc_matrix((values, places), (len(samples), BUCKETS))
    common = np.flatnonzero(rows.getnnz(0) >= RAREST)
    # Each source has a base rate of its own.
    kinds = [[3 * (sample.source == kind) for kind in (WRITTEN, REVIEWS)] for sample in samples]
    targets, found = np.array([s.target for s in samples]), np.zeros(BUCKETS, np.float16)
    fitted = logistic(sparse.hstack([rows[:, common], kinds]), targets, weights, LOOSENESS)
    found[common] = fitted.coef_[0, : len(common)]
    return found


def fit_without(team):
    """The weights, and their two opinions of each of that team's sentences."""
    from benchmarks.tuned_layers import tune
    from dreaming.judge import network, scoring

    everything, all_tokens = _shared["samples"], _shared["tokens"]
    kept = [row for row, sample in enumerate(everything) if sample.source != team]
    samples, tokens = [everything[row] for row in kept], [all_tokens[row] for row in kept]
    weights, chance = weights_of(samples), random.Random(0)
    real = [row for row, s in enumerate(samples) if s.source not in (WRITTEN, REVIEWS)]
    written = [row for row, s in enumerate(samples) if s.source == WRITTEN]
    epochs = [
        [row for row in real if samples[row].target or chance.random() < JUNK_KEPT]
        + chance.choices(written, weights[written], k=WRITTEN_AN_EPOCH)
        for _ in range(EPOCHS)
    ]
    fitted = tune(tokens, [sample.target for sample in samples], epochs)
    fitted["words"] = fit_words(samples, weights)
    network.weights = lambda: fitted
    opinions = [
        (sample, network.log_odds(own), scoring.by_its_words(sample.sentence))
        for sample, own in zip(everything, all_tokens, strict=True)
        if sample.source == team
    ]
    print(f"Fitted without {team or 'leaving a team out'}.", flush=True)
    return fitted, opinions


def scales(opinions, *, with_network):
    """From an opinion and its setting to a chance, by judges that never saw those sentences."""
    from dreaming.judge.scoring import blend, features

    rows = np.array(
        [
            features(blend(net if with_network else None, words, s.sentence), s.sentence, s.setting)
            for s, net, words in opinions
        ]
    )
    labelled = np.array([sample.is_labelled for sample, *_ in opinions], float)
    likely = rows[:, 1] > np.quantile(rows[:, 1], 0.7)  # The rest are far from any threshold.
    fitted = logistic(rows[likely, 1:], labelled[likely], np.ones(likely.sum()), 0.3)
    return np.float32([*fitted.intercept_, *fitted.coef_[0]])


def main():
    from dreaming.judge.network import WEIGHTS_FILE
    from memories.search.embeddings import embedder

    samples = list(real_samples())
    teams = sorted({sample.source for sample in samples})
    samples += [*written_samples(), *review_samples()]
    tokens = [None if s.source == REVIEWS else embedder.lower_half(s.sentence) for s in samples]
    _shared.update(samples=samples, tokens=[np.zeros((0, 0)) if t is None else t for t in tokens])
    with multiprocessing.get_context("fork").Pool(2) as pool:
        judges = dict(zip([*teams, ""], pool.map(fit_without, [*teams, ""], 1), strict=True))
    FOLDS.mkdir(exist_ok=True)
    for team, (fitted, _) in judges.items():
        others = [each for other, (_, own) in judges.items() if other != team for each in own]
        fitted["with_network"] = scales(others, with_network=True)
        fitted["without_network"] = scales(others, with_network=False)
        fitted["credit"] = np.array(
            f"Two layers of all-MiniLM-L6-v2 (Apache-2.0), tuned on {CREDIT}."
        )
        np.savez_compressed(FOLDS / f"{team}.npz" if team else WEIGHTS_FILE, **fitted)
    print(f"{len(samples):,} sentences; {WEIGHTS_FILE.stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    with in_process():
        main()
