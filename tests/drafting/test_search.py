"""The beam search, on the bundled language model."""

import pytest

from empathkit.api.generators import load_generator
from empathkit.api.listener import Listener
from empathkit.drafting.context import context_text
from empathkit.drafting.language_model import Reading
from empathkit.drafting.scene import Said, Scene
from empathkit.drafting.search import _WHOLE_SENTENCE, Branch, finish_sentences, grown, log_chances

SCENE = Scene([Said("a", "I failed my exam again and my mother is furious.", 1, None)], 0)


@pytest.fixture
def read(shared_build):
    model = load_generator(None, Listener(), model=None, seconds=1).model
    context = model.tokenizer.encode(context_text(SCENE), add_special_tokens=False).ids
    return lambda *tokens: Reading(model, model.vectors([*context, *tokens]), room=400)


def search(reading, *words, bonus=lambda _: 0.0):
    chances, to_id = log_chances(reading.first_logits), reading.model.tokenizer.token_to_id
    begun = [grown(reading, Branch(), to_id(word), chances) for word in words]
    return finish_sentences(reading, begun, bonus)


@pytest.mark.slow
def test_each_beginning_grows_into_a_whole_sentence_with_the_chance_it_has_alone(read):
    for word, found in zip(["Oh", "That"], search(read(), "Oh", "That"), strict=True):
        assert found.text.startswith(word)
        assert found.text[-1] in ".!?"
        assert len(found.text.split()) >= 3
    tokens = found.sentence
    alone = sum(log_chances(read(*tokens[:at]).first_logits)[t] for at, t in enumerate(tokens))
    assert found.chance == pytest.approx(alone, abs=1.0)


@pytest.mark.slow
def test_a_bonus_steers_it(read):
    (plain,) = search(read(), "That")
    second = plain.text.split()[1]
    (steered,) = search(read(), "That", bonus=lambda text: -50.0 * (second in text.split()))
    assert second not in steered.text.split()


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [
        ("Starting in your Ph.", False),
        ("Starting in your Ph.D.", False),
        ("A GPA of 2.", False),
        ("Well done on turning 30!", True),
        ("It hurts to get a D.", True),
    ],
)
def test_an_abbreviation_ends_no_sentence(text, is_whole):
    assert bool(_WHOLE_SENTENCE.fullmatch(text)) == is_whole
