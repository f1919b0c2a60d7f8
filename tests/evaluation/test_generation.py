"""The measures of generation, against the libraries' own totals and counts done by hand."""

from math import e, isnan
from statistics import fmean

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from empathkit.evaluation.generation import tally
from empathkit.evaluation.thread_intervals import difference, distinct, estimate, relative_margin
from empathkit.evaluation.unlearned import nearest

THREADS = ["a", "a", "b", "c"]
WRITTEN = ["I am so sorry about the exam.", "Try to rest", "", "You don't have to go alone, ever."]
REAL = ["So sorry about the exam, friend.", "Rest, then try again.", "Yes.", "you don't have to go"]


def test_tallies_by_thread_give_the_libraries_own_figures():
    tallies = tally(THREADS, WRITTEN, [text.replace("'", "’") for text in REAL])
    bleus = [
        BLEU(lowercase=True, max_ngram_order=n).corpus_score(WRITTEN, [REAL]).score
        for n in (1, 2, 3, 4)
    ]
    rouges = [
        each["rougeL"].fmeasure
        for each in map(RougeScorer(["rougeL"]).score, REAL, WRITTEN, strict=True)
    ]
    assert estimate(tallies, "bleu_1").value == pytest.approx(bleus[0])
    assert estimate(tallies, "average_bleu").value == pytest.approx(fmean(bleus))
    assert estimate(tallies, "rouge_l").value == pytest.approx(100 * fmean(rouges), abs=0.01)


def test_perplexity_is_per_token_and_accuracy_per_reply():
    others = {"loss": [1, 2, 3, 14], "tokens": [1, 1, 1, 7], "next_emotion": [1, 1, 1, 0]}
    tallies = tally(THREADS, WRITTEN, REAL, **others)
    assert estimate(tallies, "perplexity").value == pytest.approx(e**2)
    assert estimate(tallies, "next_emotion").value == 75


def test_distinct_counts_an_ngram_once_across_threads():
    tallies = tally(["a", "a", "b"], ["so so sad", "So sad", "so glad"], [""] * 3)
    assert distinct(tallies, 1).value == pytest.approx(100 * 3 / 7)
    assert distinct(tallies, 2).value == pytest.approx(100 * 3 / 4)
    assert tallies["only_1"] == [1, 1]
    assert distinct(tallies, 1).low < distinct(tallies, 1).value < distinct(tallies, 1).high


def test_intervals_count_threads_and_not_replies():
    def width(threads):
        hits = [at // 10 % 2 for at in range(200)]
        found = estimate(tally(threads, [""] * 200, [""] * 200, next_emotion=hits), "next_emotion")
        return found.high - found.low

    assert width([str(at // 10) for at in range(200)]) > 2.5 * width(list(map(str, range(200))))
    assert isnan(width(["one"] * 200))


def test_margins_are_paired():
    support = np.random.default_rng(0).uniform(0.1, 3, 30)
    below, above = ({"replies": [1] * 30, "support": list(x)} for x in (support, 1.1 * support))
    assert estimate(above, "support").low < estimate(below, "support").value
    assert relative_margin(above, below, "support") == pytest.approx((10, 10, 10))
    assert difference(above, below, "support").low > 0
    assert isnan(relative_margin(above, below | {"support": [0] * 30}, "support").value)


def test_the_nearest_message_shares_the_rarer_words():
    known = ["the exam went badly", "the dog ran off", "the rent is due"]
    assert nearest(["the dog", "Exam tomorrow"], known) == [1, 0]
