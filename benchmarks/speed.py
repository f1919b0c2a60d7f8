"""Times scoring beside RoBERTa-base, through the command and through Python.

python benchmarks/speed.py --data DATA
"""

import argparse
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from harness import COMMAND, college_rows, run, seconds_for, wassa_rows, write_csv

import empathkit
from empathkit.training.sets.wassa import dev_2023

_PEER, _PEER_BATCH = "FacebookAI/roberta-base", 32


@torch.inference_mode()
def roberta_seconds(texts: list[str], device: str = "cpu") -> float:
    """Its forward pass alone, in float: loading and tokenising are not counted."""
    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(_PEER)
    model = transformers.AutoModel.from_pretrained(_PEER, add_pooling_layer=False).to(device)
    texts = sorted(texts, key=lambda text: len(tokenizer.encode(text)))
    batches = [
        tokenizer(texts[at : at + _PEER_BATCH], padding=True, truncation=True, return_tensors="pt")
        for at in range(0, len(texts), _PEER_BATCH)
    ]

    def forward(batch: transformers.BatchEncoding) -> None:
        model(**batch.to(device)).last_hidden_state[:, 0].cpu()  # which waits for a card

    forward(batches[0])
    return sum(seconds_for(forward, batch) for batch in batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", nargs="+", default=["fast"], help="to time beside the peer")
    given = parser.parse_args()
    data = given.data
    with TemporaryDirectory() as temporary:
        source, output = Path(temporary, "in.csv"), Path(temporary, "out.csv")
        chat = wassa_rows(dev_2023(data))[:2000]
        write_csv(source, chat)
        peer = roberta_seconds([row["text"] for row in chat])
        print(f"2,000 WASSA turns: RoBERTa-base {peer:.1f} s")
        for model in given.model:
            ours = run(COMMAND, "score", source, "-o", output, "--model", model, repeats=3)
            print(f"2,000 WASSA turns: {model} {ours}; {peer / ours.seconds:.1f}x", flush=True)

        print(f"--help: {run(COMMAND, '--help', repeats=5)}")
        posts = list(islice(college_rows(data, ["GradSchool"]), 20_000))
        empathkit.score(chat[:1])
        for name, rows, repeats in (("one turn", chat[:1], 5), ("20,000 Reddit turns", posts, 1)):
            write_csv(source, rows)
            command = run(COMMAND, "score", source, "-o", output, repeats=repeats)
            loaded = seconds_for(empathkit.score, rows)
            print(f"{name}: command {command}; Python, model loaded, {loaded:.3f} s", flush=True)
        cold = "import empathkit; empathkit.score([{'text': 'Hello'}])"
        print(f"one turn: Python, cold, {run(sys.executable, '-c', cold, repeats=5)}")


if __name__ == "__main__":
    main()
