import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import empathkit
from empathkit.api.live import ConflictError, LiveConversation
from empathkit.api.scorers import load_scorer

TEXTS = [
    "My dog died yesterday and I can't stop crying.",
    "I'm so sorry. That must hurt so much.",
    "What happened? How are you feeling now?",
    "lol ok 😭",
    "I failed again and I feel like a fraud. " * 20,
    "Ich bin heute sehr traurig und weiß nicht mehr weiter.",
    "[deleted]",
    "",
    None,
]
SPEAKERS = ["a", " a ", "b", "c", "Zoe\u0308", "Zo\u00eb", "[deleted]", None]
GIVEN = ("conversation_id", "turn_id", "reply_to", "speaker", "timestamp", "text")


def live(most_turns=2000):
    return LiveConversation("c", load_scorer("fast"), most_turns=most_turns)


@st.composite
def chats(draw):
    messages = []
    for at in range(draw(st.integers(1, 20))):
        parents = [*(f"m{earlier}" for earlier in range(at + 1)), "gone", "-1", "null"]
        messages.append(
            {
                "turn_id": f"m{at}",
                "reply_to": draw(st.none() | st.sampled_from(parents)),
                "speaker": draw(st.sampled_from(SPEAKERS)),
                "text": draw(st.sampled_from(TEXTS)),
            }
        )
    return messages


@settings(max_examples=25)
@given(chats())
def test_each_row_is_the_one_that_score_gives(messages):
    conversation = live()
    rows = [conversation.add(**message) for message in messages]
    whole = empathkit.score([message | {"conversation_id": "c"} for message in messages])
    assert rows == conversation.rows() == [row | {"source": "live"} for row in whole]


def test_generated_ids_never_take_a_given_one_or_one_that_is_missing():
    conversation = live()
    conversation.add("a", turn_id=2, reply_to=3)
    assert [conversation.add("b")["turn_id"] for _ in range(3)] == ["t2", "t3", "4"]
    whole = empathkit.score([{name: row[name] for name in GIVEN} for row in conversation.rows()])
    assert conversation.rows() == [row | {"source": "live"} for row in whole]


def test_a_message_is_one_call_of_the_encoder_at_any_depth(monkeypatch):
    network, conversation = load_scorer("fast").network, live()
    encode, windows = network._encode, []
    conversation.add(TEXTS[0], "b")
    for at in range(2, 140):
        conversation.add("ok", "ab"[at % 2], reply_to=at // 2)
    monkeypatch.setattr(network, "_encode", lambda each: windows.extend(each) or encode(each))
    row = conversation.add("I'm so sorry. That must hurt so much.", "c", reply_to=1)
    assert (len(windows), row["turn_id"], row["reaction_level"] > 0) == (1, "140", True)


def test_a_refused_message_changes_nothing():
    conversation = live(most_turns=2)
    conversation.add("one", turn_id="x", reply_to="late")
    with pytest.raises(ConflictError, match="An earlier message has this turn_id"):
        conversation.add("again", turn_id="x")
    with pytest.raises(ConflictError, match="before its replies"):
        conversation.add("parent", turn_id="late")
    conversation.add("two")
    with pytest.raises(ConflictError, match="limit of 2 turns"):
        conversation.add("three")
    assert [row["text"] for row in conversation.rows()] == ["one", "two"]
