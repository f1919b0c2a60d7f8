"""The command that rebuilds the papers' tables, at toy size."""

import json
import random
import shutil
import sys
import tarfile
from functools import partial
from pathlib import Path
from runpy import run_path

import pyarrow.parquet as pq
import pytest

from empathkit.api.corpus import build_corpus
from empathkit.api.listener import Listener
from empathkit.corpus.folder import open_corpus
from empathkit.formats.record import ReadOptions
from empathkit.networks.sdmped.contexts import contexts_kept_in
from empathkit.scoring.scorer import Scorer
from empathkit.training.generators.examples import plan_steps
from empathkit.training.recipe_file import read_recipe

RECIPES = Path(__file__).parents[2] / "recipes" / "papers"
BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "papers"


@pytest.fixture
def rebuild(recipes, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(BENCHMARK)
    folders = ["--runs", tmp_path / "runs", "--results", tmp_path / "results"]

    def rebuild(*arguments):
        given = [BENCHMARK, "--data", tmp_path, "--recipes", recipes, "--size", "twin", *folders]
        monkeypatch.setattr(sys, "argv", list(map(str, [*given, *arguments])))
        run_path(str(BENCHMARK), run_name="__main__")
        return capsys.readouterr()

    return rebuild


def test_figures_outlive_the_runs_and_hold_no_text(rebuild, corpus, tmp_path, capsys):
    rebuild = partial(rebuild, "--corpus", corpus, "--per-thread", 6)
    rebuild("--only", "sdmped-S", "randomprompt-S", "moel-M", "nearest-M")
    lines = (tmp_path / "runs" / "replies-M" / "nearest.jsonl").read_text().splitlines()
    assert json.loads(lines[1]) == {
        "conversation_id": "sad-trip",
        "reply_to": "3",
        "system": "nearest",
        "text": "thank you all so much",
        "context": [
            {"speaker": "sad about trip", "text": "i am heartbroken about the trip"},
            {"speaker": "helper 1", "text": "that's a painful loss, friend."},
        ],
    }
    shutil.rmtree(tmp_path / "runs")

    printed = rebuild("--only", "sdmped-*S", "stock-S", "figure6-60-*", "peer-S", "stranger-S").out
    assert not (tmp_path / "runs" / "sdmped-S").exists()
    assert printed == (tmp_path / "results" / "tables.md").read_text(encoding="utf-8")
    assert "| Nearest training reply |  | 100.00 [100.00, 100.00] |" in printed
    assert "| SDMPED | Random prompt | +18, +36 |" in printed
    assert "| Another real reply in the thread | A real reply from another thread |" in printed
    for part in (
        "| MoEL | 6.83, 2.99 |",
        "Table 4",
        "Figure 5",
        "mean of its prompts",
        "| 60 | reply | 2 |",
    ):
        assert part in printed
    for path in (tmp_path / "results").rglob("*.*"):
        assert not any(word in path.read_text() for word in ("heartbroken", "painful", "sad-trip"))

    with pytest.raises(SystemExit, match="2"):
        rebuild("--per-thread", 1, "--only", "stock-M")
    assert "measured on other examples" in capsys.readouterr().err


def test_the_corpus_is_made_again_from_its_labels_alone(rebuild, tmp_path, capsys, monkeypatch):
    answers = [
        "I am so sorry, that sounds really painful.",
        "That must hurt a lot. How are you holding up?",
        "You are not alone, and it makes sense to feel sad.",
    ]
    thread = {
        "sid": "p",
        "title:": "I feel so alone",
        "text": "I failed my exam and I can't stop crying. I feel so sad and ashamed.",
        "author": "poster",
        "comments": {f"c{n}": {"text": text, "author": f"u{n}"} for n, text in enumerate(answers)},
    }
    (tmp_path / "p.json").write_text(json.dumps(thread))
    (tmp_path / "reddit-college").mkdir()
    for forum in ("College", "CollegeRant", "GradSchool"):
        with tarfile.open(tmp_path / "reddit-college" / f"{forum}.tar.xz", "w:xz") as archive:
            archive.add(tmp_path / "p.json", f"{forum}/p.json")

    def threads_in(corpus):
        splits = ("train", "validation", "test")
        return [thread for split in splits for thread in open_corpus(corpus, "single", split)]

    def made():
        with pytest.raises(SystemExit, match="2"):  # one thread is too few to measure on
            rebuild("--only", "stock-M")
        assert "multi test split is empty" in capsys.readouterr().err
        return threads_in(tmp_path / "runs" / "corpus")

    build_corpus(tmp_path / "p.json", tmp_path / "plain", ReadOptions(), Listener())
    (kept,) = threads_in(tmp_path / "plain")
    assert made() == [kept]
    assert "painful" not in str(pq.read_table(tmp_path / "results" / "labels.parquet").to_pylist())

    shutil.rmtree(tmp_path / "runs")
    monkeypatch.delattr(Scorer, "score_finely")
    assert made() == [kept]
    shutil.rmtree(tmp_path / "reddit-college")
    assert made() == [kept]


def test_contexts_that_were_kept_give_the_same_losses(build, examples, tmp_path):
    (step, *_) = plan_steps(examples(), batch_size=6)
    for system, files in (("caire", 0), ("randomprompt", 1), ("sdmped", 1)):
        network, batcher = build(system)
        batch = batcher.batch(step, 0, examples())
        expected = network(batch)["reply"]
        with contexts_kept_in(tmp_path):
            assert [network(batch)["reply"] for _ in range(2)] == [expected] * 2
        assert len(list(tmp_path.iterdir())) == files


def invented_dev_sets(folder):
    """Writes both years' files, and gives their ratings."""
    rng = random.Random(0)
    labels = [[rng.uniform(0, 2)] * 3 for _ in range(24)]
    header = "conversation_id turn_id text speaker_id article_id Empathy Emotion EmotionalPolarity"
    rows = [[at // 4, at % 4, "Oh.", at % 2, 1, *own] for at, own in enumerate(labels)]
    folder.mkdir()
    for name, mark, table in (
        ("articles_adobe_AMT.csv", ",", [["article_id", "text"], [1, "News."]]),
        ("goldstandard_CONV_dev.tsv", "\t", labels),
        ("WASSA23_conv_level_dev.tsv", "\t", [header.split(), *rows]),
        ("trac2_CONVT_dev.csv", ",", [header.split(), *rows]),
    ):
        (folder / name).write_text("".join(mark.join(map(str, row)) + "\n" for row in table))
    return [[empathy, intensity, 1 - polarity] for empathy, intensity, polarity in labels]


def test_hawks_steps_are_paired_across_calls_and_outlive_the_runs(rebuild, tmp_path):
    gold = invented_dev_sets(tmp_path / "wassa")
    for system, sign in (("hawk-baseline", -1), ("hawk-residual", 1), ("hawk", 1)):
        recipe = read_recipe(RECIPES / f"{system}.toml", twin=True).model_dump(mode="json")
        given = [[sign * rating for rating in turn] for turn in gold]
        training = {"model": system, "steps": 7, "recipe": recipe}
        (folder := tmp_path / "runs" / system).mkdir(parents=True)
        record = {"training": training, "dev_2023": given, "dev_2024": given}
        (folder / "measured.json").write_text(json.dumps(record))
    rebuild = partial(rebuild, "--recipes", RECIPES, "--only")
    rebuild("hawk-residual")
    rebuild("hawk-baseline")
    shutil.rmtree(tmp_path / "runs" / "hawk-baseline")
    last = rebuild("hawk*")
    assert "nothing new is paired with hawk-baseline" in last.err
    assert "| Residual | Baseline | +2.000 [+2.000, +2.000] |" in last.out
    assert "| Full model | Residual | +0.000 [+0.000, +0.000] |" in last.out

    for name in ("runs", "wassa"):
        shutil.rmtree(tmp_path / name)
    assert rebuild("hawk*").out == last.out
