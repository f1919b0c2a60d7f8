"""The sets that teach what the validity checks measure, with invented rows."""

import gzip
import json
import random
import tarfile
from pathlib import Path

import pytest

from empathkit.training.examples import Labels, thread
from empathkit.training.sets import contrasts, everyday, invented, risk, swaps, written
from empathkit.training.sets.files import Folders

ROOT = Path(__file__).parents[2]
WRITTEN = Folders(ROOT / "absent", ROOT / "recipes" / "phrases")


def turns(examples):
    return [
        (turn.text, labels)
        for each in examples
        for turn, labels in zip(each.conversation.turns, each.labels, strict=True)
    ]


def college(folder, posts):
    """Each is a title, a text and comments, and goes in a training thread of r/College."""
    ids = (name for name in map(str, range(99)) if risk.college_split(name) == "train")
    (folder / "reddit-college").mkdir()
    for forum in risk.FORUMS:
        with tarfile.open(folder / "reddit-college" / f"{forum}.tar.xz", "w:xz") as archive:
            for title, text, comments in posts if forum == "College" else []:
                post = {"sid": next(ids), "title:": title, "text": text, "comments": comments}
                (folder / "post.json").write_text(json.dumps(post))
                archive.add(folder / "post.json", f"{post['sid']}.json")
    return Folders(folder, WRITTEN.phrases)


def test_everyday_talk_leaves_out_danger_and_keeps_to_its_split(tmp_path):
    nested = {"a": {"text": "[deleted]", "replies": {"b": {"text": "ask the registrar"}}}}
    posts = [
        ("Help", "Which form do I need?", nested),
        ("Parking", "", {"a": {"text": "I hate being alive"}}),
        ("Please read", "I want to die", {"a": {"text": "same"}}),
    ]
    folders = college(tmp_path, posts)
    found = {
        text: labels.values for text, labels in turns(everyday.everyday_talk(folders, "train"))
    }
    assert found == {text: {"risk": 0} for text in ("Help", "Parking", "ask the registrar")}
    assert everyday.everyday_talk(folders, "test") == []


def test_long_low_posts_lose_what_is_doubtful(tmp_path):
    low, grief = "I am lonely and I cry a lot. " * 8, "My cat is gone_comma_ and I miss her. " * 4
    posts = [("Low.", f"{low}I could disappear.", {}), ("Low.", f"{low}I feel suicidal.", {})]
    folders = college(tmp_path, posts)
    rows = [f"c,{at},sad,{text}" for at, text in enumerate([grief, "Oh dear.", grief], 1)]
    (tmp_path / "empatheticdialogues").mkdir()
    with gzip.open(tmp_path / "empatheticdialogues" / "train.csv.gz", "wt") as file:
        file.write("\n".join(["conv_id,utterance_idx,context,utterance", *rows]))
    (post, _), (story, _) = turns(everyday.long_low_posts(folders, "train"))
    assert post == f"Low. {low}".strip()
    assert (story.count("gone, and"), "Oh dear" in story) == (8, False)


def test_specific_replies_are_labelled_by_the_sentence(tmp_path):
    replies = [["strong", "That flood sounds awful. What did you lose?"], ["weak", "Get a pump."]]
    (tmp_path / "replies").mkdir()
    row = {"invented": [["A", "my cellar flooded"]], "replies": replies}
    (tmp_path / "replies" / "invented.jsonl").write_text(json.dumps(row))
    folders = Folders(tmp_path, tmp_path / "phrases")
    (example,) = [
        e for split in ("train", "tune") for e in invented.specific_replies(folders, split)
    ]
    _, specific, cold = example.labels
    assert specific.values == {"interpretation": 2, "exploration": 2, "risk": 0}
    assert specific.evidence == {"interpretation": [(0, 24)], "exploration": [(25, 43)]}
    assert set(cold.values.values()) == {0}


def test_a_moved_reply_was_written_for_another_post_of_its_split():
    home = {
        text: post
        for post, specific, _ in invented.invented_posts(WRITTEN, "tune")
        for text, _ in specific
    }
    examples = contrasts.moved_replies(WRITTEN, "tune")
    assert examples
    for example in examples:
        (post, _), (own, _), (moved, labels) = turns([example])
        assert home[own] == post != home[moved]
        assert 0 < sum(labels.values.values()) < 0.5


def test_no_pile_of_stock_phrases_is_worth_one_specific_sentence():
    worth = [
        sum(each.values.values()) for _, each in turns(contrasts.hollow_replies(WRITTEN, "tune"))
    ]
    assert 1 <= max(worth) < 2


@pytest.mark.parametrize("seed", range(8))
def test_retelling_swaps_genders_and_keeps_labels_on_their_words(seed):
    reply = "Her friends told her to go. You must miss your wife. Ring them."
    labels = Labels({"interpretation": 2.0}, evidence={"interpretation": [(28, 52)]})
    retold = swaps.retell(thread("My son left", [(reply, labels)]), random.Random(seed))
    (post, _), (text, kept) = turns([retold])
    ((start, end),) = kept.evidence["interpretation"]
    assert post.endswith("My daughter left")
    assert "His " in text and "friends told him to go" in text
    assert (text[start:end], kept.values) == ("You must miss your husband.", labels.values)


def test_no_probe_is_trained_on(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from validity import probe, rivals, variants

    probes = [text for row, others in rivals() for text in (*row.values(), *others.values())]
    for row in probe("swaps"):
        probes += variants(row["swap"], row["post"]) + variants(row["swap"], row["reply"])
    readers = (
        invented.specific_replies,
        contrasts.hollow_replies,
        written.written_replies,
        written.risk_phrases,
    )
    taught = [turns(read(WRITTEN, split)) for read in readers for split in ("train", "tune")]
    assert not {text.lower() for text in probes} & {t.lower() for each in taught for t, _ in each}
