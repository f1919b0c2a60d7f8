import csv
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

import empathkit
from empathkit.api.journal import journalled
from empathkit.api.listener import Listener
from empathkit.api.live import LiveConversation
from empathkit.api.scorers import load_scorer
from empathkit.formats.writers import Output

RATINGS = ("empathy", "intensity", "polarity")


@pytest.fixture
def model(trained):
    return trained[0]


@pytest.fixture
def table(data):
    return data / "wassa" / "WASSA23_conv_level_with_labels_train.tsv"


@pytest.fixture
def articles(data):
    return data / "wassa" / "articles_adobe_AMT.csv"


def chat(article=None, texts=("red.", "blue.")):
    about = {} if article is None else {"article_id": article}
    return [{"speaker": at % 2, "text": text, **about} for at, text in enumerate(texts)]


def test_the_command_writes_a_submission_in_file_order_without_pytorch(
    run, model, table, articles, tmp_path
):
    options = "--model", model, "--articles", articles, "--output-format", "wassa2023"
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("score", table, *options, "-o", "predictions_CONV.tsv", env=profiled)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "transformers", "empathkit.networks"})
    with table.open() as file:
        gold = np.array([row[3:6] for row in csv.reader(file, delimiter="\t")][1:], dtype=float)
    assert np.abs(np.loadtxt(tmp_path / "predictions_CONV.tsv") - gold).mean(axis=0).max() < 0.4


def test_each_years_columns_and_a_line_for_a_turn_that_has_no_score(tmp_path):
    rows = [{"empathy": 4.0, "intensity": 3.0, "polarity": -0.5}, {"note": "empty"}]
    for year, expected in (
        (2023, "1.500\t3.000\t4.000\n1.000\t2.500\t2.500\n"),
        (2024, "3.000\t1.500\t4.000\n2.500\t1.000\t2.500\n"),
    ):
        Output(tmp_path / "p.tsv", format=f"wassa{year}").write(rows, {})
        assert (tmp_path / "p.tsv").read_text() == expected
    with pytest.raises(empathkit.EmpathkitError, match="needs polarity"):
        Output(tmp_path / "p.tsv", format="wassa2023").write([rows[0] | {"polarity": None}], {})


def test_it_gives_three_scores_on_our_scales_and_no_others(model, articles):
    red, blue, blank = empathkit.score(
        chat(7, ["red.", "blue.", " "]), model=model, articles=articles
    )
    assert red["polarity"] < -0.5 < 0.5 < blue["polarity"]
    assert [blue[name] for name in ("reaction", "support", "emotion", "risk")] == [None] * 4
    assert (blue["evidence"], blue["model"][:5]) == ([], "tiny@")
    assert (blank["note"], blank["empathy"]) == ("empty", None)


def test_articles_go_by_id_or_by_rank_among_those_of_training(model, articles):
    def empathy(article, **options):
        return empathkit.score(chat(article), model=model, articles=articles, **options)[1][
            "empathy"
        ]

    by_id = [empathy(name) for name in (7, 20, 100)]
    assert by_id[0] > 3 > 2 > by_id[1]
    assert [empathy(rank, ranked_articles=True) for rank in (1, 2, 3)] == by_id


def test_missing_articles_and_ids_that_may_be_ranks_are_warned_of(
    model, table, articles, tmp_path, caplog
):
    assert empathkit.score(chat(), model=model)[0]["empathy"] is not None
    assert "Add --articles" in caplog.text
    empathkit.score(table, model=model, articles=articles)
    assert "--ranked-articles" not in caplog.text
    (tmp_path / "test.tsv").write_text(table.read_text().replace("\t7.0\t", "\t5.0\t"))
    empathkit.score(tmp_path / "test.tsv", model=model, articles=articles)
    assert "--ranked-articles" in caplog.text


@pytest.mark.parametrize(
    ("messages", "options", "message"),
    [
        (chat(8), {}, "has no article of id 8"),
        (chat(7), {"ranked_articles": True}, "has no article of rank 7"),
        (chat(), {}, 'messages: no column is named "article_id"'),
        (chat(7) + chat(20), {}, "name different articles"),
        (chat(7), {"articles": [{"text": "a"}]}, "--articles takes a table"),
        (chat(7), {"articles": [{"article_id": 7, "text": t} for t in "ab"]}, "two articles"),
        (chat(7), {"articles": "nowhere.csv"}, "no such file"),
        (chat(7), {"articles": None, "ranked_articles": True}, "needs the articles"),
        (chat(7), {"model": "fast"}, "reads no articles"),
    ],
)
def test_wrong_articles_are_named(model, articles, messages, options, message):
    with pytest.raises(empathkit.EmpathkitError, match=message):
        empathkit.score(messages, **{"model": model, "articles": articles} | options)


def test_the_articles_are_never_overwritten(run, model, table, articles, tmp_path):
    shutil.copy(articles, tmp_path / "a.csv")
    done = run("score", table, "--model", model, "--articles", "a.csv", "-o", "a.csv")
    assert (done.returncode, "also an input" in done.stderr) == (2, True)


def test_evaluate_reads_the_articles_and_refuses_a_score_that_is_not_given(model, articles):
    table = [
        message | {"conversation_id": f"new {at}", "Empathy": rating}
        for at, (article, rating) in enumerate([(7, 4), (20, 1), (100, 4), (20, 1)])
        for message in chat(article)
    ]

    def agreement(gold, **options):
        return empathkit.evaluate(table, gold, model=model, **options)[0]["value"]

    gold = {"empathy": "Empathy"}
    assert agreement(gold, articles=articles) > 0.9 > (agreement(gold) or 0)
    with pytest.raises(empathkit.EmpathkitError, match="does not score support"):
        agreement({"support": "Empathy"})


def test_the_other_verbs_use_what_it_gives(model):
    assert empathkit.threads(chat(), model=model)[0]["status"] == "unread"
    speaker = empathkit.speakers(chat(), model=model)[1]
    assert (speaker["sensibility"], speaker["empathy"] > 0) == (None, True)
    compared = empathkit.compare(chat(), chat(texts=["blue.", "red."]), model=model)
    differences = {row["measure"]: row["difference"] for row in compared}
    assert (differences["support"], differences["polarity"] < -1) == (None, True)
    assert "tiny@" in empathkit.report(chat(), model=model)


def test_a_live_conversation_scores_as_a_whole_one(model):
    messages = chat(texts=["red.", "blue.", "red."])
    live = LiveConversation("c1", load_scorer(model), most_turns=9)
    for message, row in zip(messages, empathkit.score(messages, model=model), strict=True):
        added = live.add(**message)
        assert [added[name] for name in RATINGS] == [row[name] for name in RATINGS]


def test_an_unfinished_run_is_not_taken_up_with_other_articles(model, examples, tmp_path):
    scorer, first = load_scorer(model), examples[0].conversation
    with journalled(scorer, tmp_path / "out.csv", Listener()) as spread:
        batches = [(None, [first]), (None, [replace(first, article=None)])]
        with_article, without = (list(scores) for _, scores in spread(scorer.score, batches))
        assert with_article != without


def test_a_changed_file_is_damage(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "inputs.json").write_text("{}")
    with pytest.raises(empathkit.EmpathkitError, match=r"inputs\.json does not match"):
        empathkit.score(chat(), model=copy)
