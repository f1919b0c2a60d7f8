from compression import zstd

import pytest

from empathkit.errors import EmpathkitError

POST = {"id": "p1", "title": "Lost *it* &amp; more", "selftext": "*So* tired", "created_utc": 60}


def comment(id, **more):
    return {"id": id, "link_id": "t3_p1", "author": "bo", "body": "Oh no", **more}


def test_submissions_and_packed_comments_share_their_ids(read, write):
    comments = write("c.jsonl", [comment("c1", parent_id="t3_p1", created_utc="120.0")])
    comments.write_bytes(zstd.compress(comments.read_bytes()))
    records, account = read(write("s.jsonl", [POST]), comments)
    assert account.format.shares_ids
    assert [record[:6] for record in records] == [
        ("Lost *it* & more\n\nSo tired", "p1", "p1", None, None, "1970-01-01T00:01:00+00:00"),
        ("Oh no", "p1", "c1", "bo", "p1", "1970-01-01T00:02:00+00:00"),
    ]


@pytest.mark.parametrize(
    ("parent", "expected"), [("t1_c0", "c0"), ("t3_p1", "p1"), (None, "p1"), (int("c0", 36), "c0")]
)
def test_parents_in_each_spelling(read, write, parent, expected):
    records, _ = read(write("c.jsonl", [comment("c1", parent_id=parent)]))
    assert records[0].reply_to == expected


def test_a_comment_with_its_posts_id_stays_apart(read, write):
    records, _ = read(write("all.jsonl", [POST, comment("p1"), comment("c2", parent_id="t1_p1")]))
    links = [(record.turn_id, record.reply_to) for record in records]
    assert links == [("p1", None), ("t1_p1", "p1"), ("c2", "t1_p1")]


def test_what_was_removed(read, write):
    post = {**POST, "title": "Help", "selftext": "[removed]"}
    records, _ = read(
        write("all.jsonl", [post, comment("c", body="[deleted]", author="[deleted]")])
    )
    assert [(r.text, r.speaker) for r in records] == [("Help", None), ("[deleted]", "[deleted]")]


def test_nested_thread(read, write):
    replies = {"a": {"text": "Why?", "author": None, "replies": {"b": {"text": "Money"}}}}
    records, _ = read(write("t.json", {"sid": "p", "title:": "I quit", "comments": replies}))
    links = [(record.text, record.reply_to) for record in records]
    assert links == [("I quit", None), ("Why?", "p"), ("Money", "a")]


def test_a_wrong_type_is_placed(read, write):
    with pytest.raises(EmpathkitError, match=r'c.jsonl, line 2: "body" must be text'):
        read(write("c.jsonl", [comment("a"), comment("b", body=[])]))


def test_reddits_notices_of_removal_are_nobodys_words(read, write):
    notice = "[ Removed by Reddit on account of violating the [content policy](/help/x). ]"
    items = [
        {**POST, "title": "[ Removed by moderator ]", "selftext": ""},
        {**POST, "title": "Help", "selftext": notice},
        comment("c", body="[ Removed by Reddit ]"),
    ]
    records, _ = read(write("all.jsonl", items))
    assert [record.text for record in records] == ["[removed]", "Help", "[removed]"]
