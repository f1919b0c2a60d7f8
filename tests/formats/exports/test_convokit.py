import pytest

NEW = {"id": "b", "conversation_id": "a", "speaker": "mo", "reply-to": "a"}
DOCUMENTED = {"id": "b", "conversation_id": "a", "speaker": "mo", "reply_to": "a"}
OLD = {"id": "b", "root": "a", "user": "mo", "reply-to": "a"}


@pytest.mark.parametrize("keys", [NEW, DOCUMENTED, OLD])
def test_a_folder_and_its_file_read_alike(read, write, keys):
    file = write("corpus/utterances.jsonl", [{**keys, "text": "*Hi*", "timestamp": 0}])
    (file.parent / "vectors.p").write_bytes(b"\x80\x04")
    for path in (file, file.parent):
        records, account = read(path)
        assert account.format.name == "convokit"
        assert [r[:6] for r in records] == [
            ("*Hi*", "a", "b", "mo", "a", "1970-01-01T00:00:00+00:00")
        ]


def test_links_give_the_conversation_where_none_is_named(read, write):
    links = [(1, 1), (2, 1), (3, 2)]
    rows = [{"id": id, "reply-to": to, "text": "Hi", "timestamp": None} for id, to in links]
    records, _ = read(write("u.jsonl", rows))
    assert [(r.conversation_id, r.reply_to) for r in records] == [
        ("1", None),
        ("1", "1"),
        ("1", "2"),
    ]


def test_links_are_followed_in_any_order_to_a_root_or_round_a_loop(read, write):
    links = [("c", "b"), ("b", "a"), ("x", "y"), ("y", "x")]
    rows = [{"id": id, "reply-to": to, "text": "Hi"} for id, to in links]
    records, _ = read(write("u.jsonl", [*rows, {"id": "a", "conversation_id": "t", "text": "Hi"}]))
    assert [record.conversation_id for record in records] == ["t", "t", "x", "x", "t"]
