"""The generators' corpus, which comes out the same on every machine.

Another processor or a later scorer labels a few turns otherwise, and runs on two such corpora
cannot be paired. So the labels are kept with the figures, without any text, and used again.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from empathkit.api.corpus import build_corpus
from empathkit.api.scorers import load_scorer
from empathkit.cli.console import StandardError
from empathkit.conversation import Conversation
from empathkit.corpus.labels import fine_emotion
from empathkit.formats.record import ReadOptions
from empathkit.scoring.measures import FINE_EMOTIONS, KINDS
from empathkit.scoring.network import Floats
from empathkit.scoring.scorer import Scores
from empathkit.training.sets.risk import college_threads

FORUMS = ("College", "CollegeRant", "GradSchool")
# The scores that `corpus` reads.
OF_EVERY_TURN = ("emotion", "support", "risk", "note", *(f"{kind}_level" for kind in KINDS))
OF_THE_POST = ("intensity", "polarity")

Labels = dict[str, list[dict[str, Any]]]  # by thread, then turn


class Recording:
    """The bundled scorer. It notes the labels of each thread that it is asked to read whole."""

    def __init__(self) -> None:
        self._scorer = load_scorer("fast")
        self.config = self._scorer.config
        self.labels: Labels = {}

    def score_finely(self, conversations: Sequence[Conversation]) -> list[tuple[Scores, Floats]]:
        (conversation,) = conversations
        scored = list(self._scorer.score_finely(conversations))
        if len(scored) > 1 and not any(scores.risk for scores, _ in scored):
            self.labels[conversation.conversation_id] = [
                {name: getattr(scores, name) for name in OF_EVERY_TURN}
                | {name: None if at else getattr(scores, name) for name in OF_THE_POST}
                | {"fine": fine_emotion(scores.emotion, fine) if scores.emotion else None}
                for at, (scores, fine) in enumerate(scored)
            ]
        return scored

    def save(self, path: Path) -> None:
        rows = [{"thread": key, **turn} for key, turns in self.labels.items() for turn in turns]
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        table = pa.Table.from_pylist(rows, metadata={"scorer": self.config.label})
        pq.write_table(table, partial, compression="zstd")
        partial.replace(path)


class Replaying:
    """Stands in for the scorer that gave the labels."""

    def __init__(self, path: Path) -> None:
        table = pq.read_table(path)
        self.config = SimpleNamespace(label=table.schema.metadata[b"scorer"].decode())
        self.labels: Labels = {}
        for row in table.to_pylist():
            self.labels.setdefault(row["thread"], []).append(row)

    def score_finely(
        self, conversations: Sequence[Conversation]
    ) -> Iterator[tuple[Scores, Floats]]:
        (conversation,) = conversations
        for row in self.labels[conversation.conversation_id][: len(conversation.turns)]:
            logits = np.array([1 if name == row["fine"] else -1 for name in FINE_EMOTIONS])
            yield Scores(**{name: row[name] for name in OF_EVERY_TURN + OF_THE_POST}), logits


def make_corpus(data: Path, corpus: Path, labels: Path) -> None:
    threads = [thread for forum in FORUMS for thread in college_threads(data, forum)]
    corpus.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=corpus.parent) as temporary:

        def build(chosen: Iterable[dict[str, Any]], scorer: Any, output: Path) -> None:
            source = Path(temporary, "reddit-college.jsonl")
            source.write_text("".join(json.dumps(each) + "\n" for each in chosen), encoding="utf-8")
            build_corpus(source, output, ReadOptions(), StandardError(), scorer=scorer)

        if not labels.exists():
            build(threads, recording := Recording(), Path(temporary, "corpus"))
            recording.save(labels)
        replaying = Replaying(labels)
        build((each for each in threads if each["sid"] in replaying.labels), replaying, corpus)
