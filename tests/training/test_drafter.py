"""Training a drafter, on an untrained language model of toy size and the sample corpus."""

import json
from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import pytest
import torch
from peft import set_peft_model_state_dict
from safetensors.torch import load_file
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.corpus.splits import fingerprint
from empathkit.drafting.context import context_text
from empathkit.drafting.folder import ADAPTER
from empathkit.drafting.graphs import make_graphs
from empathkit.drafting.language_model import Reading
from empathkit.errors import EmpathkitError
from empathkit.networks.sdmped.decoder import JointTraining, SpeakerTraining
from empathkit.scoring.measures import EMOTIONS
from empathkit.training.drafter import examples, words
from empathkit.training.drafter.batches import ReplyBatches, SceneBatches, Tokens
from empathkit.training.drafter.run import load_language_model, make_sdmped, train_drafter
from empathkit.training.recipe import Graph, Stage
from empathkit.training.recipe_file import read_recipe

ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "tests" / "corpus" / "sample-v1"
THREADS = examples.read_threads(CORPUS, "train")
THREAD = max(THREADS, key=lambda thread: thread.rounds)
VOCABULARY = words.make_vocabulary([turn.text for turn in THREAD.turns] * 4, 500)
TAUGHT = {
    "weak": "Ask the office about it.",
    "strong": "That must really hurt. How are you?",
}


@pytest.fixture(scope="module")
def recipe_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    tokenizer = ByteLevelBPETokenizer()
    marks = ["<|im_start|>", "<|im_end|>"]
    tokenizer.train_from_iterator([*TAUGHT.values()] * 2, special_tokens=marks, show_progress=False)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer._tokenizer).save_pretrained(folder / "base")
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        eos_token_id=1,
        initializer_range=0.15,
    )
    LlamaForCausalLM(config).save_pretrained(folder / "base")
    (folder / "replies").mkdir()
    lines = [
        {"invented": [["A", "I failed."]], "replies": list(TAUGHT.items())},
        {"to": "not in this corpus", "replies": [["weak", "Nobody will ever learn this one."]]},
    ]
    (folder / "replies" / "toy.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (folder / "toy.toml").write_text(
        f"""
        name = "toy"
        network = "sdmped"
        written = "replies"
        language_model.name = '{folder / "base"}'
        graph = {{ width = 8, word_width = 8 }}
        role = {{ rank = 8, passes = 100, learning_rate = 5e-3, batch_tokens = 4096 }}
        joint.passes = 3
        """
    )
    return folder / "toy.toml"


def train(recipe_path, folder, **options):
    recipe, scorer = read_recipe(recipe_path), load_scorer("fast")
    return train_drafter(
        recipe, recipe_path.parent, CORPUS, folder, scorer, on_step=lambda *_: None, **options
    )


@pytest.fixture
def joint(recipe_path):
    torch.manual_seed(0)
    language_model, tokenizer = load_language_model(read_recipe(recipe_path))
    table = language_model.float().get_input_embeddings().weight
    sdmped = make_sdmped(Graph(width=8), torch.randn(VOCABULARY.get_vocab_size(), 8), table)
    torch.nn.init.normal_(sdmped.prompt.linear.weight)
    return JointTraining(language_model, sdmped).eval(), Tokens(tokenizer, 1, 2, VOCABULARY)


def replies_of(thread):
    return list(examples.corpus_replies(thread, examples.Responders([thread, *THREADS[:1]])))


def test_nothing_of_the_target_or_of_what_follows_it_reaches_the_inputs():
    def inputs(thread, text):
        (reply,) = (each for each in replies_of(thread) if each.text == text)
        return context_text(reply.scene), [
            part.tolist() for part in make_graphs(reply.scene, VOCABULARY)
        ]

    targets = {reply.text for reply in replies_of(THREAD)}
    assert len(targets) > 2
    for at, turn in enumerate(THREAD.turns):
        if turn.text in targets:
            changed = [
                replace(
                    each, text=f"the {each.turn_id}", emotion="angry", empathy_degree=0, support=0.0
                )
                for each in THREAD.turns[at:]
            ]
            other = replace(THREAD, turns=THREAD.turns[:at] + changed)
            assert inputs(other, changed[0].text) == inputs(THREAD, turn.text)


def test_the_emotion_to_predict_is_the_next_rounds_tone_or_else_the_replys():
    first, *_, last = replies_of(THREAD)
    assert first.next_emotion == next(turn.emotion for turn in THREAD.turns if turn.round == 2)
    assert last.next_emotion == THREAD.turns[-1].emotion


def test_equation_4(joint):
    network, tokens = joint
    chances = torch.tensor([0.55 if name == "sad" else 0.05 for name in EMOTIONS])
    network.sdmped.next_emotion.weight.data.zero_()
    network.sdmped.next_emotion.bias.data = chances.log() + 3
    reply = replies_of(THREAD)[0]
    replies = [replace(reply, next_emotion=name) for name in ("sad", "happy")]
    loss = network(ReplyBatches(replies, tokens, Stage())[0])["emotion"]
    assert loss.item() == pytest.approx(-(log(0.55) + log(0.05)) / 2)


def test_equation_5_holds_for_replies_that_share_a_context_and_a_batch(joint):
    network, tokens = joint
    replies = replies_of(THREAD)
    batches = ReplyBatches(replies, tokens, Stage(batch_tokens=100_000), given=0.0)
    assert len(batches) == 1 < len(batches[0].context) < len(replies)

    losses = []
    for reply in replies:
        graphs = (torch.tensor(part[None]) for part in make_graphs(reply.scene, VOCABULARY))
        prompt = network.sdmped(*graphs)[0][0]
        context = torch.tensor(tokens.tokenizer.encode(context_text(reply.scene)).ids)
        target = torch.tensor([*tokens.tokenizer.encode(reply.text).ids, tokens.end])
        embed = network.language_model.get_input_embeddings()
        joined = torch.cat([embed(context), prompt, embed(target[:-1])])
        logits = network.language_model(inputs_embeds=joined[None]).logits[0, -len(target) :]
        losses.append(torch.nn.functional.cross_entropy(logits, target, reduction="none"))
    assert network(batches[0])["reply"].item() == pytest.approx(
        torch.cat(losses).mean().item(), rel=1e-4
    )


def test_joint_training_reaches_all_of_sdmped_and_none_of_the_language_model(joint):
    network, tokens = joint
    batch = ReplyBatches(replies_of(THREAD), tokens, Stage(batch_tokens=100_000), given=0.5)[0]
    sum(network(batch).values()).backward()
    reached = {
        name
        for name, each in network.named_parameters()
        if each.grad is not None and each.grad.any()
    }
    graph = {f"sdmped.{name}" for name, _ in network.sdmped.named_parameters()}
    assert reached == {name for name in graph if ".classes." not in name}


def test_the_speakers_stage_teaches_the_graph_and_leaves_the_levels_prompts_alone(joint):
    sdmped = joint[0].sdmped
    batch = SceneBatches(replies_of(THREAD), examples.Responders(THREADS), VOCABULARY, Stage())[0]
    SpeakerTraining(sdmped)(batch)["sensibility"].backward()
    assert all(each.grad.any() for each in sdmped.speaker_graph.parameters())
    assert not any(each.grad is not None and each.grad.any() for each in sdmped.prompt.parameters())


def test_a_trained_drafter_writes_what_it_was_taught_at_each_level(recipe_path, tmp_path, run):
    done = run("train", recipe_path, "--data", CORPUS, "-o", "toy")
    assert done.returncode == 0
    (tmp_path / "post.csv").write_text("text\nI failed.\n")
    for level, text in TAUGHT.items():
        drafts = run(
            "reply", "post.csv", "--generator", "toy", "--sensibility", level, "-n", 1, "--seed", 0
        )
        assert [row["text"] for row in drafts.rows] == [text]


@pytest.mark.slow
def test_a_stopped_run_ends_as_an_unbroken_one_and_its_build_agrees_with_pytorch(
    recipe_path, tmp_path
):
    for name in ("stopped", "whole"):
        (tmp_path / name).mkdir()
    train(recipe_path, tmp_path / "stopped", max_steps=2)
    resumed = train(recipe_path, tmp_path / "stopped", max_steps=12)
    assert resumed == train(recipe_path, tmp_path / "whole", max_steps=12)

    reference, _ = load_language_model(read_recipe(recipe_path))
    set_peft_model_state_dict(reference.float(), load_file(tmp_path / "whole" / ADAPTER))
    built = load_generator(str(tmp_path / "whole"), Listener(), model=None, seconds=1).model
    reading = Reading(built, built.vectors([5, 6, 7]), room=4)
    reading.extend([20, 8], [(), ()])
    logits = reading.extend([9, 21], [(4,), (3,)])
    expected = reference(torch.tensor([[5, 6, 7, 8, 9], [5, 6, 7, 20, 21]])).logits[:, -1].detach()
    assert np.abs(logits - expected.numpy()).mean() < 0.05 * expected.std()


def test_written_replies_find_their_turn_whatever_its_case_and_marks():
    written = examples.Written(
        to=fingerprint(THREAD.turns[0].text.upper() + "!").hex(), replies=list(TAUGHT.items())
    )
    found = examples.written_replies(
        [written], THREADS, examples.Responders(THREADS), load_scorer("fast")
    )
    assert [(each.level, each.scene.turns[each.scene.addressed].text) for each in found] == [
        (level, THREAD.turns[0].text) for level in TAUGHT
    ]


def test_the_bundled_recipes_replies_are_well_formed():
    recipe = read_recipe(ROOT / "recipes" / "sdmped.toml")
    written = examples.read_written(ROOT / "recipes" / recipe.written)
    assert all(each.replies and bool(each.to) != bool(each.invented) for each in written)


def test_glove_vectors_are_taken_where_the_file_has_the_word(tmp_path):
    (path := tmp_path / "glove.txt").write_text("the 1 2\n. . . 5 5\nzebra 3 4\n")
    vocabulary = words.make_vocabulary(["The end"] * 4, 10)
    vectors = words.glove_vectors(vocabulary, path)
    assert vectors[vocabulary.token_to_id("the")].tolist() == [1, 2]
    assert vectors.sum() == 3
    path.write_text("the one two\n")
    with pytest.raises(EmpathkitError, match="not a GloVe text file"):
        words.glove_vectors(vocabulary, path)


@pytest.mark.slow
def test_a_folder_that_is_no_corpus_is_named_before_training(recipe_path, tmp_path, run):
    done = run("train", recipe_path, "--data", tmp_path, "-o", "toy")
    assert done.returncode == 2
    assert "not a corpus" in done.stderr
