"""One run: it trains, writes its replies, and tallies them by thread."""

import hashlib
import json
import random
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import median, mode
from typing import Any

import numpy as np
import torch
from sdmped_runs import Run

from empathkit.api.scorers import load_scorer
from empathkit.conversation import Conversation, Turn
from empathkit.corpus.records import Split, Subset
from empathkit.errors import EmpathkitError
from empathkit.evaluation.generation import Tallies, tally
from empathkit.evaluation.unlearned import STOCK_REPLY, nearest
from empathkit.scoring.sensibility import LEVELS
from empathkit.training.generators.examples import CorpusExample, read_examples
from empathkit.training.generators.folder import load_writer
from empathkit.training.generators.recipe import GeneratorRecipe
from empathkit.training.generators.run import train_generator
from empathkit.training.generators.writer import Writer
from empathkit.training.recipe_file import read_recipe

Record = dict[str, Any]
Examples = Sequence[CorpusExample]


@dataclass
class Bench:
    corpus: Path
    runs: Path
    recipes: Path
    size: str
    split: Split
    per_thread: int

    def __post_init__(self) -> None:
        self._examples: dict[tuple[Subset, int, bool], list[CorpusExample]] = {}

    def recipe(self, run: Run) -> GeneratorRecipe:
        path = self.recipes / f"{run.recipe}.toml"
        recipe = read_recipe(path, twin=self.size == "twin")
        if not isinstance(recipe, GeneratorRecipe) or recipe.system != run.recipe:
            raise EmpathkitError(f"{path}: it is not a recipe of the system {run.recipe}.")
        content = recipe.content() | {"name": run.name, "subset": run.subset}
        for dotted, value in run.changes.items():
            table, _, key = dotted.rpartition(".")
            (content[table] if table else content)[key] = value
        return GeneratorRecipe.model_validate(content)

    def examples(self, subset: Subset, emotions: int = 10, given: bool = False) -> Examples:
        """The same few of each thread for every system, so that no long thread rules the rest."""
        if (key := (subset, emotions, given)) not in self._examples:
            every = read_examples(self.corpus, subset, self.split, emotions=emotions, given=given)
            if not every:
                raise EmpathkitError(
                    f"{self.corpus}: its {subset} {self.split} split is empty. Make a larger one."
                )
            self._examples[key] = [
                thread[at]
                for thread in by_thread(every)
                for at in sorted(
                    random.Random(thread[0].text).sample(
                        range(len(thread)), min(self.per_thread, len(thread))
                    )
                )
            ]
        return self._examples[key]

    def fingerprint(self, subset: Subset) -> str:
        said = [(each.scene, each.text, each.next_emotion) for each in self.examples(subset)]
        return hashlib.sha256(json.dumps(said, default=vars).encode()).hexdigest()[:16]

    def measure(self, run: Run) -> Record:
        threads = [each[0].thread for each in by_thread(self.examples(run.subset))]
        self._keep(run, "people", examples := self.examples(run.subset), [e.text for e in examples])
        return {
            "examples": self.fingerprint(run.subset),
            "speakers": [thread.speakers for thread in threads],
            "words": [sum(len(turn.text.split()) for turn in thread.turns) for thread in threads],
            **(self._learned(run) if run.recipe else self._unlearned(run)),
        }

    def _unlearned(self, run: Run) -> Record:
        examples = self.examples(run.subset)
        if run.system in ("peer", "stranger"):
            # The same real replies, in their own threads or moved to others.
            texts, moved = list(map(peer_reply, examples)), len(examples) // 2
            texts = texts if run.system == "peer" else texts[moved:] + texts[:moved]
            return {"tallies": tallied(examples, texts)}
        known = read_examples(self.corpus, run.subset, "train")
        if run.system == "stock":
            texts = [STOCK_REPLY] * len(examples)
            emotions = [mode(each.next_emotion for each in known)] * len(examples)
        else:
            found = [known[at] for at in nearest(answered(examples), answered(known))]
            texts, emotions = [e.text for e in found], [e.next_emotion for e in found]
        hits = [e.next_emotion == emotion for e, emotion in zip(examples, emotions, strict=True)]
        self._keep(run, run.system, examples, texts)
        return {"tallies": tallied(examples, texts, next_emotion=hits)}

    def _learned(self, run: Run) -> Record:
        recipe, began = self.recipe(run), time.perf_counter()
        record = self._train(recipe)
        trained, writer = time.perf_counter(), load_writer(self.runs / run.name)
        examples = self.examples(run.subset, recipe.emotions, recipe.sensibility == "given")
        texts = writer.write([each.scene for each in examples])
        self._keep(run, run.system, examples, texts)
        losses, tokens, emotions = zip(*writer.weigh(examples), strict=True)
        others = {"loss": losses, "tokens": tokens}
        if recipe.reads("emotions"):
            is_next = recipe.reads("features")
            true = [each.next_emotion if is_next else each.felt for each in examples]
            hits = [one == other for one, other in zip(true, emotions, strict=True)]
            others["next_emotion" if is_next else "felt_emotion"] = hits
        record["seconds_a_reply"] = round((time.perf_counter() - trained) / len(examples), 3)
        if recipe.sensibility == "given":
            record["levels"] = self._at_each_level(run, writer, examples)
        if run.system.startswith("sdmped"):
            others["alike_loss"] = losses_with_mean_prompt(writer, examples)
        record["seconds_since_last_start"] = round(time.perf_counter() - began)
        return record | {"tallies": tallied(examples, texts, **others)}

    def _train(self, recipe: GeneratorRecipe) -> Record:
        folder, shared = self.runs / recipe.name, self.runs / f"textcnn-{recipe.emotions}"
        for each in (folder, shared):
            each.mkdir(parents=True, exist_ok=True)
        times = []

        def on_step(stage: str, done: int, total: int, losses: dict[str, float]) -> None:
            if stage == "replies":
                times.append(time.perf_counter())
            if done % max(total // 8, 1) == 0:
                shown = ", ".join(f"{name} {loss:.2f}" for name, loss in losses.items())
                print(f"  {stage} {done}/{total}: {shown}", file=sys.stderr)

        config = train_generator(
            recipe, self.recipes, self.corpus, folder, on_step=on_step, features_folder=shared
        )
        pace = round(median(np.diff(times).tolist()), 2) if len(times) > 1 else None
        return {"recipe": recipe.content(), "steps": config.steps, "seconds_a_step": pace}

    def _at_each_level(self, run: Run, writer: Writer, examples: Examples) -> dict[str, Tallies]:
        """Table 4: one turn of each thread is answered at every level, and the scorer reads it."""
        firsts, scorer, found = [each[0] for each in by_thread(examples)], load_scorer("fast"), {}
        for level in LEVELS:
            texts = writer.write([replace(each.scene, level=level) for each in firsts])
            self._keep(run, f"sdmped-{level}", firsts, texts, "levels")
            pairs = [
                Conversation.link("", [Turn("1", message, "a"), Turn("2", text, "b")])
                for message, text in zip(answered(firsts), texts, strict=True)
            ]
            support = [scores.support or 0.0 for scores in list(scorer.score(pairs))[1::2]]
            every = tallied(firsts, texts, support=support)
            found[level] = {name: every[name] for name in ("replies", "grams_1", "support")}
        return found

    def _keep(
        self, run: Run, system: str, examples: Examples, texts: list[str], kind: str = "replies"
    ) -> None:
        """For `empathkit rate`: one reply to each turn that was answered."""
        kind = "figure6" if system.startswith("figure6") else kind
        rows: dict[tuple[str, str], Record] = {}
        for example, text in zip(examples, texts, strict=True):
            place = {
                "conversation_id": example.thread.conversation_id,
                "reply_to": example.reply_to,
            }
            row = {**place, "system": system, "text": text, "context": ancestry(example)}
            rows.setdefault((example.thread.conversation_id, example.reply_to), row)
        (folder := self.runs / f"{kind}-{run.letter}").mkdir(parents=True, exist_ok=True)
        lines = "".join(json.dumps(row) + "\n" for row in rows.values())
        (folder / f"{system}.jsonl").write_text(lines, encoding="utf-8")


def losses_with_mean_prompt(writer: Writer, examples: Examples) -> list[float]:
    """Every dialogue gets the same prompt. What that costs is what the graphs told the decoder."""
    graphs, prompts = writer.network.sdmped, []
    with graphs.register_forward_hook(lambda _, __, output: prompts.append(output[0])):
        writer.weigh(examples)
    mean = torch.cat(prompts).mean(dim=0)
    with graphs.register_forward_hook(lambda _, __, own: (mean.expand_as(own[0]), *own[1:])):
        return [each.loss for each in writer.weigh(examples)]


def by_thread(examples: Examples) -> list[list[CorpusExample]]:
    return [list(each) for _, each in groupby(examples, lambda e: e.thread.conversation_id)]


def answered(examples: Examples) -> list[str]:
    return [each.scene.turns[each.scene.addressed].text for each in examples]


def peer_reply(example: CorpusExample) -> str:
    """Another real reply in its thread, to the same turn if there is one. With none, the post."""
    others = [
        turn for turn in example.thread.turns[1:] if turn.text.split() != example.text.split()
    ]
    beside = [turn for turn in others if turn.reply_to == example.reply_to]
    return random.Random(example.text).choice(beside or others or example.thread.turns[:1]).text


def tallied(examples: Examples, texts: list[str], **others: Sequence[float]) -> Tallies:
    threads = [each.thread.conversation_id for each in examples]
    return tally(threads, texts, [each.text for each in examples], **others)


def ancestry(example: CorpusExample) -> list[Record]:
    turns, at, context = {each.turn_id: each for each in example.thread.turns}, example.reply_to, []
    while turn := turns.pop(at, None):
        context.insert(0, {"speaker": turn.speaker, "text": turn.text})
        at = turn.reply_to
    return context
