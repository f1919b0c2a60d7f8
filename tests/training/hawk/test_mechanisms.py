from dataclasses import replace

import numpy as np
import pytest
import torch

from empathkit.conversation import Article, Conversation, Turn
from empathkit.networks.hawk import Fusion, Head, LearnedWeights
from empathkit.scoring.hawk.inputs import BODY, CONTEXT, PADDING, UNKNOWN_ID, Inputs, id_tokens
from empathkit.scoring.hawk.network import HawkNetwork
from empathkit.training.hawk.batches import HawkBatches
from empathkit.training.hawk.run import assemble, export
from empathkit.training.recipe import Base
from empathkit.training.start import load_encoder

IDS = ["<a_id:7>", "<c_id:3>", "<s_id:0>", "<s_id:1>", "<tid:0>", "<tid:1>"]


@pytest.fixture
def tokenizer(tiny_base):
    return load_encoder(Base(name=str(tiny_base)))[1]


@pytest.fixture
def build(recipe, examples):
    """An untrained network, its batches of six chats, and the inputs that made them."""

    def build(**changes):
        wanted = recipe(**changes)
        torch.manual_seed(0)
        base, tokenizer = load_encoder(wanted.encoder)
        inputs = Inputs(tokenizer, length=wanted.length, ids=IDS, articles=[])
        batches = HawkBatches(examples[:6], inputs, wanted.schedule, blanks=0)
        return assemble(wanted, base, inputs, batches.articles).eval(), batches, inputs

    return build


def read_last(tokenizer, turns, length):
    inputs = Inputs(tokenizer, length=length, ids=IDS, articles=[])
    (text,) = inputs.turns(Conversation.link("3", turns), [len(turns) - 1])
    return [
        " ".join(map(tokenizer.id_to_token, text.tokens[text.parts == part]))
        for part in (CONTEXT, BODY)
    ]


def test_the_running_context_is_cut_from_the_left(tokenizer):
    texts = ["the bus is red", "the soup", "blue river"]
    turns = [Turn(str(at), text) for at, text in enumerate(texts)]
    assert read_last(tokenizer, turns, 30)[0] == "the bus is red [SEP] the soup [SEP]"
    assert read_last(tokenizer, turns, 13) == ["red [SEP] the soup [SEP]", "blue river [SEP]"]
    assert read_last(tokenizer, turns[:1], 8) == ["", "is red [SEP]"]


def test_a_reply_reads_its_ancestors_and_a_typed_separator_is_text(tokenizer):
    turns = [Turn("a", "bus"), Turn("b", "soup", None, "a"), Turn("c", "[SEP]", None, "a")]
    context, body = read_last(tokenizer, turns, 30)
    assert (context, body.count("[SEP]")) == ("bus [SEP]", 1)


def test_id_tokens_survive_any_context_and_unseen_ones_are_unknown(tokenizer):
    turns = [Turn("0", "bus " * 50, "0"), Turn("1", "soup " * 50, "stranger")]
    chat = replace(Conversation.link("3", turns), article=Article("7", "the river"))
    assert id_tokens(chat, 0) == ["<c_id:3>", "<tid:0>", "<a_id:7>", "<s_id:0>"]
    inputs = Inputs(tokenizer, length=12, ids=IDS, articles=[])
    first, second = inputs.turns(chat, [0, 1])
    assert (first.ids.tolist(), second.ids.tolist()) == ([2, 5, 1, 3], [2, 6, 1, UNKNOWN_ID])
    assert inputs.article(chat.article).ids.tolist() == [1]


def test_both_encoders_learn_from_id_tokens_but_not_from_unknown_ones(build):
    network, batches, _ = build()
    sum(network(batches[0]).values()).backward()
    turn_ids, article_ids = (
        each.ids.weight.grad.abs().sum(dim=1) for each in (network.rater.encoder, network.article)
    )
    assert (turn_ids[3:] > 0).all()
    assert article_ids[1] > 0
    assert turn_ids[UNKNOWN_ID] == article_ids[UNKNOWN_ID] == 0


@pytest.mark.parametrize("residual", [True, False])
def test_only_the_residual_carries_the_turn_past_a_dead_mlp(build, residual):
    network, batches, _ = build(residual=residual, fusion=None)
    for head in filter(lambda module: isinstance(module, Head), network.modules()):
        torch.nn.init.zeros_(head.join[0].weight)
    assert (network.rate(batches[0]).std(dim=0) > 1e-3).tolist() == [residual] * 3


def test_fusion_hears_every_place_that_either_input_fills_and_no_other():
    torch.manual_seed(0)
    fusion = Fusion(8, width=8, layers=3, heads=2).eval()
    long, short = (torch.tensor([[BODY] * count + [PADDING] * (6 - count)]) for count in (4, 2))
    states = torch.randn(1, 6, 8)
    for article_parts, parts in ((long, short), (short, long)):
        before = fusion(states, article_parts, states, parts)[0, 0]
        heard = []
        for place in range(6):
            changed = states.index_fill(1, torch.tensor(place), 3.0)
            after = fusion(changed, article_parts, changed, parts)[0, 0]
            heard.append(not torch.allclose(before, after, atol=1e-6))
        assert heard == [True] * 4 + [False] * 2


@pytest.mark.parametrize("has_fusion", [True, False])
def test_only_fusion_reads_the_articles_states_past_the_first(build, has_fusion):
    changes = {} if has_fusion else {"fusion": None}
    network, batches, _ = build(pooling="first", frozen=["article"], **changes)
    before = network.rate(batches[0])
    network.frozen_states[:, 1:] *= -1
    assert torch.allclose(before, network.rate(batches[0]), atol=1e-5) != has_fusion


def test_more_padding_changes_no_rating(build):
    (short, few, _), (long, many, _) = (
        build(length=length, schedule={"batch_tokens": 8 * length}) for length in (18, 40)
    )
    assert torch.allclose(short.rate(few[0]), long.rate(many[0]), atol=1e-4)


def test_learned_weights_stay_positive_and_settle_at_each_losss_inverse():
    learned, losses = LearnedWeights(3), torch.tensor([0.25, 1.0, 5.0])
    optimizer = torch.optim.SGD(learned.parameters(), lr=0.3)
    for _ in range(100):
        optimizer.zero_grad()
        learned(losses).sum().backward()
        optimizer.step()
    assert learned.weights.tolist() == pytest.approx([4, 1, 0.2], rel=0.01)


def test_an_article_is_encoded_once_a_batch_or_when_frozen_once_a_run(build):
    read, ratings = [], []
    for frozen in ([], ["article"]):
        network, batches, _ = build(frozen=frozen)
        network.article.register_forward_hook(lambda _, given, __: read.append(len(given[0])))
        ratings.append(network.rate(batches[0]))
    assert read == [len(batches[0].articles.unique())]
    assert read[0] < len(batches[0].articles)
    assert torch.allclose(*ratings, atol=1e-5)


@pytest.mark.parametrize("changes", [{}, {"fusion": None, "residual": False, "pooling": "first"}])
def test_onnx_and_pytorch_agree(build, examples, tmp_path, changes):
    network, batches, inputs = build(length=14, schedule={"batch_tokens": 24 * 14}, **changes)
    for encoder in (network.article, network.rater.encoder):
        torch.nn.init.normal_(encoder.ids.weight)
    export(network, tmp_path)
    inputs.save(tmp_path)
    (reading,) = HawkNetwork(tmp_path).read([each.conversation for each in examples[:6]])
    shuffled = network.rate(batches[0]).detach().numpy()  # a batch holds all 24 turns
    assert np.sort(reading.ratings, axis=0) == pytest.approx(np.sort(shuffled, axis=0), abs=2e-5)
    assert shuffled.std(axis=0).max() > 2e-4  # the turns differ by more than the tolerance
