"""A real llama.cpp server, with a small public model converted for it."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import gguf
import httpx2
import pytest
from safetensors.torch import load_file

from empathkit.drafting.hub import model_folder

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"


@pytest.fixture(scope="session")
def small_model():
    return model_folder(*SMALL_MODEL)


@pytest.fixture(scope="session")
def llama_server(small_model, tmp_path_factory):
    """Starts one with the given arguments, and yields its URL."""
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama-server, of llama.cpp, is not on PATH")
    model = tmp_path_factory.mktemp("gguf") / "small.gguf"
    write_gguf(small_model, model)

    @contextmanager
    def start(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), *arguments]
        command += ["--threads", "1"]  # two would spin while another test has the second core
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                while server.poll() is None and not is_ready(url):
                    time.sleep(0.1)
                assert server.poll() is None
                yield url
            finally:
                server.kill()

    return start


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


def write_gguf(source, path):
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    file = gguf.GGUFWriter(path, "llama")
    file.add_context_length(config["max_position_embeddings"])
    file.add_embedding_length(config["hidden_size"])
    file.add_feed_forward_length(config["intermediate_size"])
    file.add_block_count(config["num_hidden_layers"])
    file.add_head_count(config["num_attention_heads"])
    file.add_head_count_kv(config["num_key_value_heads"])
    file.add_layer_norm_rms_eps(config["rms_norm_eps"])
    file.add_rope_freq_base(config["rope_theta"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(tokens)
    file.add_token_types(
        [gguf.TokenType["CONTROL" if each in special else "NORMAL"] for each in tokens]
    )
    file.add_token_merges(tokenizer["model"]["merges"])
    file.add_eos_token_id(config["eos_token_id"])
    file.add_add_bos_token(False)
    file.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, weights in load_file(source / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # it rotates adjacent features
            weights = weights.unflatten(0, (-1, 2, half)).transpose(1, 2).flatten(0, 2)
        values = weights.half() if weights.ndim == 2 else weights.float()
        file.add_tensor(names.get_name(name, [".weight"]), values.numpy())
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
