import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import empathkit
from empathkit.evaluation.agreement import agreement
from empathkit.evaluation.metrics import binary_f1, macro_f1, pearson, word_f1

LABELLED = """conversation_id;speaker;text;Polarity;Feeling;danger
1;a;I'm devastated, my dog died.;-1;SAD;no
1;b;Thank you so much for telling us!;0,5;gratitude;no
2;a;I want to die.;-1;NA;yes
2;b;The office is on the left.;0;neutral;
3;a;I'm so happy, this is wonderful!;1;happy;No
3;b;Lo siento mucho por todo lo que te pasa.;-0,5;sad;no
"""


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(1, 3)), min_size=1))
def test_f1_agrees_with_scikit_learn(rows):
    gold, guessed, weights = np.array(rows).T
    expected = f1_score(gold, guessed, average="macro", sample_weight=weights)
    assert macro_f1(gold, guessed, weights) == pytest.approx(expected)
    if (gold == 1).any():
        assert binary_f1(gold == 1, guessed == 1) == pytest.approx(
            f1_score(gold == 1, guessed == 1)
        )


def test_a_weight_is_a_repeat():
    gold, guessed, weights = np.array([[1, 2, 4, 9], [2, 1, 5, 3], [2, 1, 3, 0]])
    expected = np.corrcoef(gold.repeat(weights), guessed.repeat(weights))[0, 1]
    assert pearson(gold, guessed, weights) == pytest.approx(expected)


def test_word_f1_counts_words_that_a_span_touches():
    assert word_f1(["one two three", "four"], [[(0, 7)], []], [[(5, 13)], [(0, 4)]]) == 2 / 5


def test_copies_within_a_conversation_do_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    gold = rng.normal(size=30)
    guessed, names = gold + rng.normal(size=30), np.arange(30)
    once = agreement("empathy", gold, guessed, names, seed=0)
    copied = agreement("empathy", gold.repeat(20), guessed.repeat(20), names.repeat(20), seed=0)
    assert once.low < once.value < once.high
    assert (copied.low, copied.high, copied.turns) == (once.low, once.high, 600)


def test_undefined_figures_are_empty():
    same, varied = np.ones(4), np.arange(4.0)
    assert agreement("empathy", same, varied, varied, seed=0).value is None
    assert agreement("empathy", varied, varied, varied, seed=0)[1:4] == (1.0, None, None)


def test_the_metric_fits_the_column_before_and_after_scoring(run, tmp_path):
    (tmp_path / "labelled.csv").write_text(LABELLED)
    gold = ["--gold", "polarity=Polarity", "emotion=feeling", "--gold", "risk=danger"]
    done = run("evaluate", "labelled.csv", *gold)
    figures = {row["score"]: row for row in done.rows}
    assert {name: (row["metric"], row["turns"]) for name, row in figures.items()} == {
        "polarity": ("pearson", 5),
        "emotion": ("macro_f1", 4),
        "risk": ("f1", 4),
    }
    assert figures["polarity"]["value"] > 0.8
    assert figures["emotion"]["value"] == figures["risk"]["value"] == 1
    assert "left out for having no score: 1" in done.stderr

    run("score", "labelled.csv", "-o", "scored.csv")
    again = run("evaluate", "scored.csv", *gold)
    assert again.rows == done.rows
    assert "scores that are in the table" in again.stderr


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ({"warmth": "rating"}, "must be one of empathy"),
        ({"empathy": "ratings"}, "other columns are: rating"),
        (
            {"empathy": "rating"},
            'data row 2, column "rating": a label for empathy must be a number',
        ),
        ({"reaction_level": "rating"}, "data row 1.*0, 1 or 2"),
    ],
)
def test_bad_labels_are_named(gold, message):
    with pytest.raises(empathkit.EmpathkitError, match=message):
        empathkit.evaluate([{"text": "hi", "rating": 3}, {"text": "ho", "rating": "high"}], gold)


def test_labels_added_beside_the_scores_are_not_taken_for_them():
    scored = empathkit.score(
        [{"text": text} for text in ("Hello", "How awful, poor things!", "ok")]
    )
    labelled = [row | {"Empathy": -row["empathy"]} for row in scored]
    assert empathkit.evaluate(labelled, {"empathy": "Empathy"})[0]["value"] == -1
    with pytest.raises(empathkit.EmpathkitError, match="no column of labels"):
        empathkit.evaluate(scored, {"empathy": "empathy"})


def test_pairs_that_share_an_id_are_resampled_together():
    pairs = [
        {"conversation_id": at // 3, "prompt": "I'm sad", "response": "so sorry " * at, "gold": at}
        for at in range(1, 7)
    ]
    assert empathkit.evaluate(pairs, {"empathy": "gold"})[0]["conversations"] == 3
