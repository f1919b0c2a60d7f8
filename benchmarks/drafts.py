"""Measures drafts on threads of a corpus's held-out splits, as they were before any cleaning.

    python benchmarks/drafts.py write FOLDER --data DATA --corpus CORPUS
    python benchmarks/drafts.py measure FOLDER

`write` also leaves FOLDER/sheet.jsonl, shuffled and without sources, for a blind reading by
draft-rubric.md. `measure` counts that reading too, once it is in FOLDER/ratings.jsonl.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from harness import Row, college_rows
from transformers import AutoModel, AutoTokenizer

from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.conversation import Conversation, Turn
from empathkit.corpus.records import Split
from empathkit.corpus.splits import fingerprint
from empathkit.drafting.drafts import Sender, write_drafts
from empathkit.drafting.findings import GraphReader
from empathkit.drafting.folder import BUNDLED, read_drafter
from empathkit.drafting.generator import MIN_P, MOST_TOKENS, TEMPERATURE, Candidate, Generator
from empathkit.drafting.hub import model_folder
from empathkit.drafting.instructions import messages
from empathkit.drafting.pretrained import PretrainedGenerator
from empathkit.drafting.ranking import score_drafts
from empathkit.drafting.request import Request, make_request
from empathkit.drafting.safety import copies
from empathkit.scoring.sensibility import LEVELS
from empathkit.scoring.stock import opens_with_stock_phrase
from empathkit.training.drafter.examples import read_threads

_SOURCES = ("strong", "top reply", "untuned")
_MATCHER = "sentence-transformers/all-mpnet-base-v2"
_TUNING = Path(__file__).with_name("draft-tuning.txt")
_LEVELS_ON = 20  # threads that are answered at every level


class Recording:
    """Keeps a generator's candidates as they were, before any was dropped or ranked."""

    def __init__(self, generator: Generator) -> None:
        self.generator, self.candidates = generator, list[Candidate]()

    def write(self, *arguments: Any) -> list[Candidate]:
        self.candidates += (written := self.generator.write(*arguments))
        return written


def held_out(data: Path, corpus: Path) -> Iterator[list[Row]]:
    """Cleaning changes many turns, so a thread is known by any two that it left alone."""

    def turns(*splits: Split) -> set[bytes]:
        threads = (thread for split in splits for thread in read_threads(corpus, split))
        return {fingerprint(turn.text) for thread in threads for turn in thread.turns}

    unseen, trained = turns("validation", "test"), turns("train")
    rows = college_rows(data, ["College", "CollegeRant", "GradSchool"])
    for thread in (list(each) for _, each in groupby(rows, itemgetter("conversation_id"))):
        said = {fingerprint(row["text"]) for row in thread if len(row["text"].split()) > 7}
        if len(said & unseen) > 1 and not said & trained:
            yield thread


def chosen_threads(data: Path, corpus: Path, *, tuning: bool) -> Iterator[tuple[Request, str]]:
    """A request to answer each post, and the reply to it that has the most upvotes."""
    _, _, ids = _TUNING.read_text().partition("\n")
    chosen = [
        each
        for each in held_out(data, corpus)
        if (each[0]["conversation_id"] in ids.split()) == tuning
    ]
    for thread in random.Random(0).sample(chosen, len(chosen)):
        thread.sort(key=itemgetter("timestamp"))
        turns = [
            Turn(row["turn_id"], row["text"], row["speaker"], row["reply_to"]) for row in thread
        ]
        conversation = Conversation.link(thread[0]["conversation_id"], turns)
        scores = list(load_scorer("fast").score([conversation]))
        answers = [
            thread[given]
            for given, to, each in zip(
                conversation.given_at, conversation.answers, scores, strict=True
            )
            if to == 0 and not each.note
        ]
        if answers:
            top = max(answers, key=itemgetter("upvotes"))["text"]
            yield make_request(conversation, scores, to=0, helper=None), top


def untuned(requests: list[Request]) -> Iterator[str]:
    """One sample from what `--generator` would show it, cut at its last whole sentence."""
    config, graph = read_drafter(BUNDLED), GraphReader(BUNDLED)
    base = PretrainedGenerator(graph, str(model_folder(config.language_model, config.revision)))
    base.tokenizer.padding_side = "left"
    torch.manual_seed(0)
    for start in range(0, len(requests), 20):
        scenes = [replace(each.scene, level="strong") for each in requests[start : start + 20]]
        prompts = [base.prompt(messages(scene, "strong", graph.read(scene))) for scene in scenes]
        batch = base.tokenizer(prompts, padding=True, return_tensors="pt")
        written = base.model.generate(
            **batch,
            do_sample=True,
            temperature=TEMPERATURE,
            min_p=MIN_P,
            max_new_tokens=MOST_TOKENS,
        )
        for tokens in written[:, batch.input_ids.shape[1] :]:
            yield re.sub(
                r"(?<=[.!?])[^.!?]*$", "", base.tokenizer.decode(tokens, skip_special_tokens=True)
            )


def write(folder: Path, data: Path, corpus: Path, count: int, *, tuning: bool) -> None:
    scorer = load_scorer("fast")
    generator = load_generator(None, Listener(), model=None, seconds=0)
    threads = list(islice(chosen_threads(data, corpus, tuning=tuning), count))
    baselines = list(untuned([request for request, _ in threads]))
    rows = []
    for (request, top), baseline in zip(threads, baselines, strict=True):
        row: Row = {"post": request.text, "top reply": top, "untuned": baseline}
        levels = LEVELS if len(rows) < _LEVELS_ON else LEVELS[-1:]
        for level in () if request.refusal else levels:
            recording = Recording(generator)
            drafts = write_drafts(
                request, Sender(None, level), recording, scorer, count=1, seed=len(rows)
            )
            raw = score_drafts([each.text for each in recording.candidates], request, scorer)
            row[f"{level} unranked"] = mean(each.support or 0.0 for each in raw)
            if drafts:
                row[level], row[f"{level} ranked"] = drafts[0][0], drafts[0][1].support
        rows.append(row)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "drafts.json").write_text(json.dumps(rows, indent=1))
    with (folder / "sheet.jsonl").open("w") as sheet:
        for item, (row, source) in enumerate(_shuffled(rows)):
            print(json.dumps({"item": item, "post": row["post"], "reply": row[source]}), file=sheet)


def _shuffled(rows: list[Row]) -> list[tuple[Row, str]]:
    items = [(row, source) for row in rows for source in _SOURCES if source in row]
    return random.Random(0).sample(items, len(items))


@torch.inference_mode()
def _embedded(texts: list[str]) -> torch.Tensor:
    tokenizer, model = AutoTokenizer.from_pretrained(_MATCHER), AutoModel.from_pretrained(_MATCHER)
    inputs = (
        tokenizer(text, truncation=True, max_length=384, return_tensors="pt") for text in texts
    )
    vectors = torch.cat([model(**each).last_hidden_state.mean(dim=1) for each in inputs])
    return torch.nn.functional.normalize(vectors)


def measure(folder: Path) -> None:
    rows = json.loads((folder / "drafts.json").read_text())
    print(f"{sum('strong' in row for row in rows)} of {len(rows)} threads got a draft")
    for kind in ("ranked", "unranked"):
        keys = [f"{level} {kind}" for level in LEVELS]
        whole = [row for row in rows if all(key in row for key in keys)]
        means = (f"{key} {mean(row[key] for row in whole):.2f}" for key in keys)
        print(f"{len(whole)} threads: {', '.join(means)}")
    ratings = folder / "ratings.jsonl"
    rated = list(map(json.loads, ratings.read_text().splitlines())) if ratings.exists() else []
    items, posts = _shuffled(rows), _embedded([row["post"] for row in rows])
    for source in _SOURCES:
        own = [(at, row[source]) for at, row in enumerate(rows) if source in row]
        nearest = (_embedded([text for _, text in own]) @ posts.T).argmax(dim=1).tolist()
        marks = {
            "specific": [at == found for (at, _), found in zip(own, nearest, strict=True)],
            "stock opening": [opens_with_stock_phrase(text) for _, text in own],
            "copied": [copies(text, rows[at]["post"]) for at, text in own],
        } | {
            name: [each[name] for each in rated if items[each["item"]][1] == source]
            for name in ("sendable", "life_story", "medical")
        }
        shares = (f"{name} {sum(found)}/{len(found)}" for name, found in marks.items() if found)
        print(f"{source}: {', '.join(shares)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "measure"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the threads to choose settings on")
    parser.add_argument("--count", type=int, default=100)
    given = parser.parse_args()
    if given.action == "write":
        write(given.folder, given.data, given.corpus, given.count, tuning=given.tuning)
    measure(given.folder)
