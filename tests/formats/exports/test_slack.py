import shutil

import pytest

ROOT, NEXT_DAY = "1700000000.000100", "1700090000.000100"


def message(ts, user, text, **more):
    return {"type": "message", "ts": ts, "user": user, "text": text, **more}


@pytest.fixture
def export(write):
    broadcast = message(NEXT_DAY, "U2", "Oh <@U1>", thread_ts=ROOT, subtype="thread_broadcast")
    write(
        "export/help/2023-11-14.json",
        [
            message("1700000020.000100", "U2", "", files=[{}]),
            message(ROOT, "U1", "Rough day", thread_ts=ROOT),
            message("1700000005.000100", "U2", "has joined", subtype="channel_join"),
            message("1700000010.000100", "U3", "Lunch?", user_profile={"real_name": "Guest"}),
        ],
    )
    write(
        "export/help/2023-11-15.json",
        [
            broadcast,
            broadcast,
            message("1700090010.000100", "U1", "Thanks", thread_ts=ROOT),
            message("1700090020.000100", None, "Hello", subtype="bot_message", username="Anon"),
        ],
    )
    write("export/help/2023-11-16.json", [])
    users = [{"id": f"U{n}", "name": f"kit{n}", "profile": {"display_name": "Kit"}} for n in (1, 2)]
    return write("export/users.json", users).parent


def test_threads_span_days_and_the_rest_splits_at_silences(read, export):
    records, account = read(export)
    assert [(r.text, r.conversation_id, r.speaker, r.reply_to) for r in records] == [
        ("Rough day", f"help/{ROOT}", "Kit", None),
        ("Lunch?", "help/1700000010.000100", "Guest", None),
        (None, "help/1700000010.000100", "Kit (kit2)", None),
        ("Oh @Kit", f"help/{ROOT}", "Kit (kit2)", ROOT),
        ("Thanks", f"help/{ROOT}", "Kit", None),
        ("Hello", "help/1700090020.000100", "Anon", None),
    ]
    assert records[0].timestamp == "2023-11-14T22:13:20.000100+00:00"
    assert account.left_out == {"joins and leaves": 1, "repeated messages": 1}


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_zip_reads_as_its_folder(read, export, tmp_path, wrapped):
    inside = (tmp_path, "export") if wrapped else (export,)
    assert read(shutil.make_archive(tmp_path / "z", "zip", *inside))[0] == read(export)[0]


def test_a_lone_channel_or_day_still_has_names(read, export, monkeypatch):
    whole, _ = read(export)
    monkeypatch.chdir(export / "help")
    assert read(".")[0] == whole
    assert read("2023-11-14.json")[0] == whole[:3]


def test_a_deleted_root_keeps_its_place(read, write):
    gone = message(ROOT, "USLACKBOT", "It was deleted.", subtype="tombstone", thread_ts=ROOT)
    records, _ = read(write("chat.json", [gone, message(NEXT_DAY, "U2", "Hi", thread_ts=ROOT)]))
    turns = [(record.text, record.speaker, record.reply_to) for record in records]
    assert turns == [("[deleted]", "[deleted]", None), ("Hi", "U2", ROOT)]


def test_a_comment_on_a_file_is_its_writers_turn(read, write):
    comment = {"user": "U2", "comment": "What a hard week"}
    notice = message(ROOT, None, "<@U2> commented", subtype="file_comment", comment=comment)
    records, _ = read(write("chat.json", [notice]))
    assert [(record.speaker, record.text) for record in records] == [("U2", "What a hard week")]
