import pytest

from empathkit.errors import EmpathkitError


def post(number, username, **more):
    return {"post_number": number, "username": username, "cooked": "<p>Hi</p>", **more}


def test_links_and_what_is_left_out(read, write):
    posts = [
        post(1, "ana"),
        post(2, "bo"),
        post(3, "ana"),
        post(4, "cy", reply_to_post_number=2, user_deleted=True),
        post(5, "mod", post_type=3),
        post(6, "mod", post_type=4),
    ]
    records, account = read(write("t.json", {"post_stream": {"posts": posts}, "id": 7}))
    assert [record[:5] for record in records] == [
        ("Hi", "7", "1", "ana", None),
        ("Hi", "7", "2", "bo", "1"),
        ("Hi", "7", "3", "ana", None),
        ("[deleted]", "7", "4", "cy", "2"),
    ]
    assert account.left_out == {"system posts": 1, "staff whispers": 1}
    assert not account.remarks


def test_a_partial_topic_says_so(read, write):
    stream = {"posts": [post(1, "ana")], "stream": [11, 12, 13]}
    _, account = read(write("t.json", {"post_stream": stream}))
    assert "partial export: it holds 1 of 3 posts" in account.remarks[0]


def test_a_single_post(read, write):
    records, _ = read(write("p.json", post(2, "bo", topic_id=7)))
    assert [record[:5] for record in records] == [("Hi", "7", "2", "bo", "1")]


def test_the_title_begins_the_first_post_only(read, write):
    topic = {"post_stream": {"posts": [post(1, "ana"), post(2, "bo")]}, "title": "Can't cope"}
    records, _ = read(write("t.json", topic))
    assert [record.text for record in records] == ["Can't cope\n\nHi", "Hi"]


def test_absurdly_nested_html_is_refused(read, write):
    posts = [post(1, "ana"), post(2, "bo", cooked="<b></i>" * 100_000)]
    with pytest.raises(EmpathkitError, match=r"t\.json, item 1, post 2: its HTML is nested"):
        read(write("t.json", {"post_stream": {"posts": posts}}))


def test_a_post_in_the_staff_colour_is_a_turn(read, write):
    posts = [post(1, "ana"), post(2, "mod", post_type=2)]
    records, _ = read(write("t.json", {"post_stream": {"posts": posts}}))
    assert [record.speaker for record in records] == ["ana", "mod"]


def test_a_topic_too_long_to_print_is_read_in_pieces(read, write):
    posts = [post(number, "ana") for number in range(1, 1003)]
    first = {
        "post_stream": {"posts": posts[:1000], "stream": list(range(1002))},
        "id": 7,
        "details": {"created_by": {"username": "ana"}},
    }
    assert "posts.json" in read(write("t.json", first))[1].remarks[0]
    rest = {"post_stream": {"posts": posts[1000:]}, "id": 7}
    records, account = read(write("t.jsonl", [first, rest]))
    assert {(record.conversation_id, record.reply_to) for record in records} == {("7", None)}
    assert (len(records), account.remarks) == (1002, [])
