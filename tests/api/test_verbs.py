import json

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import empathkit
from empathkit.api.journal import journalled
from empathkit.api.listener import Listener
from empathkit.api.scorers import load_scorer
from empathkit.conversation import Conversation, Turn

TABLE = {
    "Author": ["a", "b", "a"],
    "Message": ["I failed my exam and feel awful.", "I'm so sorry.", None],
    "Empathy": [1, 4, 2],
    "code": ["007", "008", None],
}


def column(rows, name):
    return [row[name] for row in rows]


def test_a_pandas_frame_keeps_its_index_and_its_columns_types():
    frame = pd.DataFrame(TABLE, index=[7, 7, 2]).astype({"Empathy": "int8", "code": "category"})
    scored = empathkit.score(frame)
    assert list(scored.index) == [7, 7, 2]
    pd.testing.assert_series_equal(scored["code"], frame["code"])
    pd.testing.assert_series_equal(scored["input_Empathy"], frame["Empathy"], check_names=False)
    assert scored["reaction_level"].isna().tolist() == [True, False, True]
    assert scored["note"].iloc[2] == "empty"


def test_every_kind_of_input_gives_the_same_rows(tmp_path):
    frame = pl.DataFrame(TABLE)
    frame.write_ndjson(tmp_path / "chat.jsonl")
    frame.write_csv(tmp_path / "chat.csv")
    expected = empathkit.score(frame).drop("source", "input_Empathy").to_dicts()
    assert expected[1]["evidence"][0]["text"] == "I'm so sorry."
    for data in (frame.to_dicts(), tmp_path / "chat.jsonl", str(tmp_path / "chat.csv")):
        assert [
            {name: row[name] for name in expected[0]} for row in empathkit.score(data)
        ] == expected


def test_nothing_gives_nothing():
    assert empathkit.score([]) == []
    assert empathkit.score(pl.DataFrame(schema={"text": str})).shape == (0, 23)


@pytest.mark.parametrize("data", [42, {"text": "hi"}, [{"words": "hi"}], [{"text": "hi"}, 3]])
def test_what_is_no_conversation_is_refused(data):
    with pytest.raises(empathkit.EmpathkitError):
        empathkit.score(data)


def test_rows_with_neither_speakers_nor_ids_stand_alone():
    rows = empathkit.score([{"text": "I feel awful."}, {"text": "I'm so sorry."}])
    assert column(rows, "conversation_id") == ["c1", "c2"]
    assert column(rows, "support") == [None, None]


def test_a_sheet_of_pairs_gives_a_row_per_pair(answer):
    pairs = [
        {"Post": "I lost my job.", "Answer": "That must be hard."},
        {"Post": None, "Answer": "Hi"},
    ]
    rows = empathkit.score(pairs, columns={"context": "Post", "text": "Answer"})
    assert column(rows, "Post") == ["I lost my job.", None]
    assert rows[0]["support"] == answer("That must be hard.", "I lost my job.")["support"]


def test_two_inputs_that_reuse_an_id_stay_apart(tmp_path):
    for name, speaker in (("one", "a"), ("two", "b")):
        (tmp_path / f"{name}.csv").write_text(f"conversation_id,speaker,text\n1,{speaker},hello\n")
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"speaker": speaker, "text": "hello"}))
    rows = empathkit.score(tmp_path)
    assert column(rows, "conversation_id") == ["1", "c1", "1", "c2"]
    assert column(rows, "support") == [None] * 4
    assert column(empathkit.score(rows), "support") == [None] * 4


def test_generated_ids_pass_given_ones():
    turns = [("c2", "t2"), (None, None), ("c2", None)]
    rows = empathkit.read([{"conversation_id": c, "turn_id": t, "text": "hi"} for c, t in turns])
    assert column(rows, "conversation_id") == ["c2", "c4", "c2"]
    assert column(rows, "turn_id") == ["t2", "1", "t_2"]


def test_a_key_on_only_some_messages_is_kept():
    chat = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hi", "rating": 5}]
    assert column(empathkit.read(chat), "rating") == [None, 5]


def test_a_frames_columns_may_be_numbered():
    scored = empathkit.read(pd.DataFrame({0: ["hi"], 2020: [1]}), columns={"text": 0})
    assert (scored["text"][0], scored[2020][0]) == ("hi", 1)


@pytest.mark.parametrize(
    ("ids", "times", "rounds"),
    [
        (["10", "9", "8"], [None] * 3, [3, 2, 1]),
        (["30.0", "10.0", "20.0"], ["2024-01-01", "2024-01-02", "2024-01-03"], [3, 1, 2]),
        (["9041", "17", "520"], [None] * 3, [1, 2, 3]),
        (["9041", "17", "520"], ["2 Jan 2024", "3 Jan 2024", "1 Jan 2024"], [2, 3, 1]),
        (["1.9", "1.10", "1.11"], [None] * 3, [1, 2, 3]),
        ([None] * 3, ["00:15", "10:10", "1:00:05"], [1, 2, 3]),
        ([None] * 3, ["11:50", "12:10", "1:05"], [1, 2, 3]),
        ([None] * 3, ["10:50", "10:10", "10:30"], [3, 1, 2]),
        (["2", "1", "1"], [None] * 3, [1, 2, 3]),
        ([None] * 3, ["2024-01-02", None, "2024-01-01"], [2, 3, 1]),
    ],
)
def test_turns_are_ordered_by_a_count_then_by_time_then_by_row(ids, times, rounds):
    given_rows = [
        {"speaker": "a", "text": "hi", "turn_id": name, "timestamp": time}
        for name, time in zip(ids, times, strict=True)
    ]
    assert column(empathkit.read(given_rows), "round") == rounds


@settings(max_examples=50)
@given(
    st.lists(st.tuples(st.sampled_from("xyz"), st.integers(0, 9), st.none() | st.integers(0, 9)))
)
def test_a_tables_rows_come_back_in_its_order_however_they_interleave(turns):
    given_rows = [
        {"conversation_id": name, "turn_id": turn, "reply_to": parent, "text": "hi", "row": at}
        for at, (name, turn, parent) in enumerate(turns)
    ]
    rows = empathkit.read(given_rows)
    assert column(rows, "row") == list(range(len(turns)))
    assert column(rows, "conversation_id") == [name for name, _, _ in turns]


def test_a_dumps_repeats_and_gaps_are_accounted_for(run, tmp_path):
    comment = {"id": "c", "link_id": "t3_p", "parent_id": "t3_p", "author": "b", "body": "Oh no"}
    for name in ("january", "winter"):
        (tmp_path / f"{name}.ndjson").write_text(json.dumps(comment))
    done = run("score", "*.ndjson")
    assert column(done.rows, "source") == ["january.ndjson"]
    assert "1 left out (repeats: 1)" in done.stderr
    assert "partial" in done.stderr


def test_a_chatbots_system_message_is_not_speech():
    roles = ("system", "user", "assistant")
    rows = empathkit.score([{"role": role, "content": "Hello there"} for role in roles])
    assert column(rows, "speaker") == ["user", "assistant"]


def test_an_accent_typed_two_ways_is_one_speaker():
    rows = empathkit.read([{"speaker": name, "text": "hi"} for name in ("\u00e9", "e\u0301")])
    assert column(rows, "round") == [1, 2]


def test_a_journal_gives_back_what_it_has_and_only_for_the_same_turns(tmp_path, monkeypatch):
    scorer = load_scorer("fast")
    first, changed = (
        [Conversation.link("c", [Turn("1", "I feel awful.", "a"), Turn("2", text, "b")])]
        for text in ("I'm so sorry.", "Get over it.")
    )

    def score(conversations):
        return next(spread(scorer.score, [(None, conversations)]))[1]

    with pytest.raises(KeyboardInterrupt), journalled(scorer, tmp_path / "o", Listener()) as spread:
        expected = list(score(first))
        raise KeyboardInterrupt
    read, calls = scorer.network.read, []
    monkeypatch.setattr(scorer.network, "read", lambda each: calls.append(each) or read(each))
    with journalled(scorer, tmp_path / "o", Listener()) as spread:
        assert json.dumps(list(score(first))) == json.dumps(expected)
        assert next(reversed(list(score(changed)))).support < expected[1].support
    assert calls == [changed]
