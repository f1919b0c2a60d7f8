"""Times three drafts beside plain `generate` and RoBERTa-base.

python benchmarks/draft_speed.py --data DATA
"""

import argparse
import os
from itertools import islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import torch
from harness import COMMAND, college_rows, run, seconds_for, wassa_rows, write_csv
from speed import roberta_seconds
from transformers import AutoModelForCausalLM

import empathkit
from empathkit.drafting.context import context_text
from empathkit.drafting.folder import BUNDLED, read_drafter
from empathkit.drafting.generator import MIN_P, TEMPERATURE
from empathkit.drafting.hub import model_folder
from empathkit.drafting.tuned import TunedGenerator
from empathkit.networks.hardware import fastest_type
from empathkit.training.sets.wassa import dev_2023

_POSTS = 4


def plain_seconds(work: list[tuple[list[int], int, int]], dtype: torch.dtype) -> float:
    """`work` has each context, with the sequences to sample from it and their length."""
    config = read_drafter(BUNDLED)
    source = model_folder(config.language_model, config.revision)
    model = AutoModelForCausalLM.from_pretrained(source, dtype=dtype)
    model.generate(torch.tensor([work[0][0]]), max_new_tokens=2)
    return sum(
        seconds_for(
            model.generate,
            torch.tensor([context]),
            do_sample=True,
            temperature=TEMPERATURE,
            min_p=MIN_P,
            num_return_sequences=candidates,
            min_new_tokens=steps,
            max_new_tokens=steps,
        )
        for context, candidates, steps in work
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    posts = (row for row in college_rows(data, ["CollegeRant"]) if row["reply_to"] is None)
    calm = list(islice((row for row in posts if not empathkit.score([row])[0]["risk"]), _POSTS))
    returned, write = [], TunedGenerator.write

    def recorded(generator: TunedGenerator, scene: Any, *arguments: Any) -> Any:
        written = write(generator, scene, *arguments)
        encode = generator.model.tokenizer.encode
        context = encode(context_text(scene)).ids
        returned.append((context, len(written), max(len(encode(each.text)) for each in written)))
        return written

    with TemporaryDirectory() as temporary:
        os.environ["XDG_CACHE_HOME"] = temporary
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        files = [write_csv(Path(temporary, f"{at}.csv"), [row]) for at, row in enumerate(calm)]
        print(f"first use, once downloaded: {run(COMMAND, 'reply', files[0], '--seed', '0')}")
        commands = [run(COMMAND, "reply", file, "--seed", "0") for file in files]
        empathkit.reply(calm[:1], n=1)
        with patch.object(TunedGenerator, "write", recorded):
            loaded = mean(seconds_for(empathkit.reply, [row], seed=0) for row in calm)
    command = mean(each.seconds for each in commands)
    print(
        f"three drafts: command {command:.2f} s, {max(each.megabytes for each in commands):.0f} MB"
    )
    print(f"three drafts: Python, model loaded, {loaded:.2f} s")
    _, sequences, steps = zip(*returned, strict=True)
    print(f"the candidates: {mean(sequences):.0f} sequences of {mean(steps):.0f} tokens")
    for dtype in dict.fromkeys([torch.float32, fastest_type("cpu")]):
        plain = plain_seconds(returned, dtype) / _POSTS
        print(f"plain generate in {dtype}: {plain:.1f} s; {plain / loaded:.1f}x", flush=True)
    turns = [row["text"] for row in wassa_rows(dev_2023(data))[:500]]
    print(f"RoBERTa-base over 500 WASSA turns: {roberta_seconds(turns):.1f} s")


if __name__ == "__main__":
    main()
