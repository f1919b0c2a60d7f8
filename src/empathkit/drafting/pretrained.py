"""Candidates from any causal model that transformers can load."""

from typing import Any

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from empathkit.drafting.findings import GraphReader
from empathkit.drafting.generator import CANDIDATES, MIN_P, MOST_TOKENS, TEMPERATURE, Candidate
from empathkit.drafting.instructions import messages
from empathkit.drafting.scene import Scene
from empathkit.errors import EmpathkitError
from empathkit.networks.hardware import fastest_type, within_card_memory
from empathkit.scoring.sensibility import Level

_LABELS = {"user": "Message", "assistant": "Reply"}
_FITTING = within_card_memory("Name a smaller --generator")


class PretrainedGenerator:
    @_FITTING
    def __init__(self, graph: GraphReader, name: str, device: str = "cpu") -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._graph = graph
        dtype = fastest_type(device)
        try:
            # Neither a pickle nor the model's own code is ever run.
            self.model: Any = AutoModelForCausalLM.from_pretrained(
                name, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            self.tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # the hub's, its HTTP library's, and each file format's
            raise EmpathkitError(
                f"--generator {name}: it could not be loaded ({type(error).__name__}). Name a "
                "causal language model with safetensors weights (a folder, or a name on "
                "huggingface.co, which must be in reach), or a server's URL, starting with http."
            ) from error
        self.model.to(device)

    @_FITTING
    def write(self, scene: Scene, level: Level, seed: int) -> list[Candidate]:
        prompt = self.prompt(messages(scene, level, self._graph.read(scene)))
        room = getattr(self.model.config, "max_position_embeddings", 2048) - MOST_TOKENS
        tokens = torch.tensor([self.tokenizer.encode(prompt, add_special_tokens=False)[-room:]])
        tokens = tokens.to(self.model.device)
        settings = GenerationConfig(
            do_sample=True,
            temperature=TEMPERATURE,
            min_p=MIN_P,
            max_new_tokens=MOST_TOKENS,
            num_return_sequences=CANDIDATES,
        )
        with torch.random.fork_rng(devices=[tokens.device] if tokens.is_cuda else []):
            torch.manual_seed(seed)
            written = self.model.generate(tokens, settings, attention_mask=torch.ones_like(tokens))
        texts = self.tokenizer.batch_decode(written[:, tokens.shape[1] :], skip_special_tokens=True)
        return list(map(Candidate, texts))

    def prompt(self, chat: list[dict[str, str]]) -> str:
        role, first, *rest = chat
        if not self.tokenizer.chat_template:
            lines = [f"{_LABELS[turn['role']]}: {turn['content']}" for turn in (first, *rest)]
            return "\n".join([role["content"], *lines, "Reply:"])
        # Not every template has a system role.
        opening = {"role": "user", "content": f"{role['content']}\n\n{first['content']}"}
        return self.tokenizer.apply_chat_template(
            [opening, *rest], add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
