"""Files as people save them read as their clean forms do."""

import json

import pytest

import empathkit


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return empathkit.read(tmp_path / name)

    return read


def said(rows):
    return [(row["speaker"], row["text"]) for row in rows]


def test_dates_with_hyphens_and_no_padding(read):
    chat = "25-3-2024 21:04 - Ana: hi\n26-3-2024 21:05 - Ben: hello\n"
    assert said(read("chat.txt", chat)) == [("Ana", "hi"), ("Ben", "hello")]
    with pytest.raises(empathkit.EmpathkitError, match="--dates"):
        read("t.csv", "speaker,timestamp,text\na,1-12-2024,one\nb,2-11-2024,two\n")


def test_a_time_column_orders_a_days_turns(read):
    rows = ["a,2024-03-02,09:00,third", "a,2024-03-01,10:00,second", "a,2024-03-01,09:00,first"]
    found = read("t.csv", "\n".join(["speaker,Date,Time,text", *rows]))
    assert {row["text"]: row["round"] for row in found} == {"first": 1, "second": 2, "third": 3}


def test_joined_tables_that_each_have_a_byte_order_mark(read):
    joined = "\ufeffspeaker,text\na,one\n\ufeffspeaker,text\nb,two\n"
    assert said(read("t.csv", joined)) == [("a", "one"), ("b", "two")]


@pytest.mark.parametrize("key", ["speaker", "author", "sender_name"])
def test_a_chat_log_without_roles_keeps_its_speakers(read, key):
    messages = [{key: "a", "content": "hi"}, {key: "b", "content": "hello"}]
    assert said(read("c.json", json.dumps({"messages": messages}))) == [("a", "hi"), ("b", "hello")]


def test_subrip_times_are_not_text(read):
    cues = (
        "1\n00:00:01,000 --> 00:00:02,000\nAna: hi\n\n2\n00:00:03,000 --> 00:00:04,000\nBen: yo\n"
    )
    assert said(read("talk.srt", cues)) == [("Ana", "hi"), ("Ben", "yo")]


def test_a_name_that_starts_with_a_tilde(run, tmp_path):
    (tmp_path / "~$in.csv").write_text("text\nHello there\n")
    assert run("score", "~$in.csv", "-o", "~out.csv").returncode == 0
    assert "Hello there" in (tmp_path / "~out.csv").read_text()


def test_utf8_with_a_stray_byte_is_refused_and_not_garbled(tmp_path):
    (tmp_path / "t.csv").write_bytes("text\nI can’t, it’s sad 😢\n".encode() + b"caf\xe9\n")
    with pytest.raises(empathkit.EmpathkitError, match="mixes encodings"):
        empathkit.read(tmp_path / "t.csv")
