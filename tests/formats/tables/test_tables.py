"""What holds for every kind of table: naming columns, ids and grouping."""

from datetime import datetime

import pandas as pd
import pytest

import empathkit
from empathkit.errors import EmpathkitError
from empathkit.formats.headers import column_plan
from empathkit.formats.record import Account, ReadOptions, Record
from empathkit.formats.tables import TABLE_FORMAT, read_mappings


def from_mappings(rows, names=None):
    return list(read_mappings(names, rows, ReadOptions(), Account("rows", TABLE_FORMAT)))


def test_synonyms_in_any_case_and_spacing(read):
    records, account = read("Thread ID,MessageId,parent-id,AUTHOR, Date,Body\nt,2,1,Ana,today,Hi\n")
    assert records == [Record("Hi", "t", "2", "Ana", "1", "today")]
    assert account.columns == {}


def test_a_session_is_a_conversation_unless_another_column_names_one(read):
    assert read("Session,text\n3,Hi\n")[0][0].conversation_id == "3"
    assert read("Session,thread,text\n3,t,Hi\n")[0][0].conversation_id == "t"


def test_our_name_beats_a_synonym(read):
    (record,), _ = read("message,user,Text,speaker\nm,u,t,s\n")
    assert (record.text, record.speaker, record.extra) == ("t", "s", {"message": "m", "user": "u"})


def test_a_choice_between_synonyms_is_remarked_on(read):
    (record,), account = read("author_id,author,text\n7,Ana,Hi\n")
    assert record.speaker == "Ana"
    assert any("--column speaker=" in remark for remark in account.remarks)


@pytest.mark.parametrize("header", ["message,body", "text,text", "Post,Answer"])
def test_two_equal_text_columns_need_a_choice(read, header):
    with pytest.raises(EmpathkitError, match="--column text="):
        read(f"{header}\na,b\n")


def test_the_second_of_two_equal_names_can_be_chosen(read):
    (record,), _ = read("text,text\na,b\n", columns={"text": "text_2"})
    assert (record.text, record.extra) == ("b", {"input_text": "a"})


def test_id_names_the_turn_only_beside_reply_links(read):
    assert read("id,text\n5,Hi\n")[0] == [Record("Hi", 1, extra={"id": "5"})]
    assert read("id,parent,text\n5,4,Hi\n")[0] == [Record("Hi", 1, "5", reply_to="4")]


def test_pairs_by_name_or_by_option(read):
    records, _ = read("prompt,response,user\nLost my keys,Oh no,Bo\nI won,Well done,Bo\n")
    assert [(each.conversation_id, each.context, each.text) for each in records] == [
        (1, "Lost my keys", "Oh no"),
        (2, "I won", "Well done"),
    ]
    (record,), _ = read("Post,Answer\np,a\n", columns={"context": "post", "text": "Answer"})
    assert record == Record("a", 1, context="p", extra={"Post": "p"})
    assert read("context,text\nproud,Hi\n")[0][0].context is None


def test_a_column_can_be_switched_off(read):
    records, _ = read("user,text\nAna,a\nBo,b\n", columns={"speaker": ""})
    assert records[1] == Record("b", 2, extra={"user": "Bo"})


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"speaker": "who"}, r'no column is named "who".*"code", "text"'),
        ({"text": "said"}, 'no column is named "said"'),
        ({"words": "text"}, "must be one of text"),
    ],
)
def test_wrong_column_options(read, columns, message):
    with pytest.raises(EmpathkitError, match=message):
        read("code,text\n1,Hi\n", columns=columns)


def test_own_columns_come_back_unchanged_under_distinct_names(read):
    (record,), account = read(
        "text,code,code,,Empathy,input_empathy,gap\nHi,007,1234567890123456789,x,4.0,3,\n"
    )
    assert record.extra == {
        "code": "007",
        "code_2": "1234567890123456789",
        "column_4": "x",
        "input_input_Empathy": "4.0",
        "input_empathy": "3",
        "gap": None,
    }
    assert account.columns == dict.fromkeys(record.extra)


def test_ids_are_tidied_and_text_is_not(read):
    records, _ = read("turn_id,reply_to,speaker,text\n 007 ,NA, NA , Hi \n8,3.0,Bo,\n")
    assert records == [Record(" Hi ", 1, "007", "NA"), Record(None, 1, "8", "Bo", "3")]


@pytest.mark.parametrize(
    ("content", "ids", "remark"),
    [
        ("conversation_id,text\nx,a\nx,b\n", ["x", "x"], "by their conversation ids"),
        ("speaker,text\nAna,a\nBo,b\n", [1, 1], "one conversation"),
        ("reply_to,text\n,a\n1,b\n", [1, 1], "one conversation"),
        ("text\na\n\nb\n", [1, 2], "each row stands alone"),
        ("thread,user,text\nx,A,a\n,B,b\n ,C,c\n", ["x", 2, 3], "2 rows have no conversation id"),
    ],
)
def test_grouping(read, content, ids, remark):
    records, account = read(content)
    assert [record.conversation_id for record in records] == ids
    assert remark in account.remarks[-1]


def test_timestamps_are_kept_and_their_order_is_settled_by_the_whole_file(read):
    records, account = read("thread,date,text\na,2/1/24,x\na,1/2/24,y\nb,1/30/24,z\n")
    later, earlier = account.seconds([record.timestamp for record in records[:2]])
    assert records[0].timestamp == "2/1/24"
    assert later - earlier == 30 * 86400


def test_chat_messages():
    parts = [{"type": "text", "text": "Oh"}, {"type": "image_url"}, {"type": "text", "text": "no"}]
    records = from_mappings(
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "name": "Bo", "content": parts}]
    )
    assert [(each.speaker, each.text) for each in records] == [("user", "Hi"), ("Bo", "Oh\nno")]


def test_a_frames_nulls_and_floats_with_no_row_dropped():
    frame = pd.DataFrame(
        {
            "text": pd.array(["Hi", None], dtype="string"),
            "reply_to": [3.0, None],
            "timestamp": [datetime(2024, 3, 25, 14, 5), None],
            0: [1.5, None],
        }
    )
    rows = [dict(zip(frame, row, strict=True)) for row in frame.itertuples(index=False)]
    assert from_mappings(rows, list(frame)) == [
        Record("Hi", 1, reply_to="3", timestamp="2024-03-25T14:05:00", extra={"0": 1.5}),
        Record(None, 1, extra={"0": None}),
    ]


def test_a_message_that_is_not_a_dict():
    with pytest.raises(EmpathkitError, match="rows, item 2: it is a str"):
        from_mappings([{"text": "Hi"}, "Hello"])


def test_the_plan_gives_positions():
    plan = column_plan(["Risk", "Body", "user"], ReadOptions(), "frame")
    assert (plan.ours, plan.extra) == ({"text": 1, "speaker": 2}, {"input_Risk": 0})


@pytest.mark.parametrize(
    ("content", "links"),
    [
        ("id,link_id,parent_id,body\na1,t3_p,t3_p,x\nb2,t3_p,t1_a1,y\n", ["p", "a1"]),
        ("id,link_id,parent_id,body\nt1_a,t3_p,t3_p,x\nt1_b,t3_p,t1_a,y\n", ["t3_p", "t1_a"]),
    ],
)
def test_reddit_links_are_spelt_as_the_ids_are(read, content, links):
    assert [record.reply_to for record in read(content)[0]] == links


def test_reddit_links_hold_where_only_some_ids_have_their_prefix():
    links = [("t3_p", None), ("a", "t3_p"), ("t1_b", "t1_a"), ("c", "t1_b")]
    rows = empathkit.read([{"id": id, "parent_id": to, "body": "Oh"} for id, to in links])
    assert [row["reply_to"] for row in rows] == [None, "t3_p", "a", "t1_b"]


def test_a_key_of_ours_may_be_spelt_otherwise_from_row_to_row(read):
    records, account = read('{"text": "a", "speaker": "x"}\n{"Text": "b", "Speaker": "y"}\n')
    assert [(record.text, record.speaker) for record in records] == [("a", "x"), ("b", "y")]
    assert not account.columns
    (record,), _ = read('{"text": "a", "Text": "b"}\n')
    assert (record.text, record.extra) == ("a", {"input_Text": "b"})


def test_post_id_groups_comments_that_have_ids_of_their_own(read):
    records, _ = read("post_id,comment_id,parent_id,body\np,a,t3_p,x\nq,b,t3_q,y\n")
    assert [record[1:3] for record in records] == [("p", "a"), ("q", "b")]
    assert read("post_id,parent_id,body\np,,x\n")[0] == [Record("x", 1, "p")]


@pytest.mark.parametrize("content", ["speaker,text\n", "text", "[]", " [\n]\n", '{"text": []}'])
def test_a_table_with_no_rows_gives_none(read, content):
    assert read(content)[0] == []
