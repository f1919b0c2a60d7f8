from datetime import timedelta

import pytest

from empathkit.errors import EmpathkitError


def message(id, day=1, **more):
    author = {"id": "1", "name": "sam1", "nickname": "Sam"}
    time = f"2024-03-{day:02}T10:00:00.5+01:00"
    return {
        "id": id,
        "type": "Default",
        "timestamp": time,
        "content": "Hi",
        "author": author,
        **more,
    }


def export(messages, kind="GuildTextChat", **more):
    channel = {"id": "9", "type": kind, "name": "vent"}
    return {"guild": {}, "channel": channel, **more, "messages": messages}


def test_a_channel_splits_at_silences_but_not_at_replies(read, write):
    messages = [
        message("a"),
        message("j", 2, type="GuildMemberJoin"),
        message("b", 3, reference={"messageId": "a", "channelId": "elsewhere"}),
        message("c", 5, reference={"messageId": "a", "channelId": "9"}),
    ]
    path = write("d.json", export(messages))
    records, account = read(path)
    links = [(record.conversation_id, record.reply_to) for record in records]
    assert links == [("vent/a", None), ("vent/b", None), ("vent/a", "a")]
    assert account.left_out == {"system messages": 1}
    assert {r.conversation_id for r in read(path, gap=timedelta(days=3))[0]} == {"vent/a"}


def test_a_thread_is_one_conversation(read, write):
    records, _ = read(write("d.json", export([message("a"), message("b", 9)], "GuildPublicThread")))
    assert [record.conversation_id for record in records] == ["vent/9", "vent/9"]


def test_namesakes_bots_and_attachments(read, write):
    messages = [
        message("a", content="", attachments=[{}]),
        message("b", author={"id": "2", "name": "sam2", "nickname": "Sam"}),
        message("c", author={"id": "3", "name": "Hugbot", "isBot": True}),
    ]
    records, _ = read(write("d.json", export(messages)))
    turns = [(record.speaker, record.text) for record in records]
    assert turns == [("Sam", None), ("Sam (sam2)", "Hi"), ("Hugbot", "Hi")]


def test_a_date_range_is_remarked_on(read, write):
    _, account = read(write("d.json", export([], dateRange={"after": "2024-01-01"})))
    assert "partial" in account.remarks[0]


def test_a_long_export_that_is_cut_off_names_the_message(read, write):
    path = write("d.json", export([message(str(number)) for number in range(900)]))
    assert len(read(path)[0]) == 900
    path.write_text(path.read_text()[:-30])
    with pytest.raises(EmpathkitError, match="item 900: the JSON is cut off"):
        read(path)


def test_newest_first_gives_the_same_conversations(read, write):
    messages = [message(f"m{number}", 1 + number // 50) for number in range(150)]
    messages.append(message("late", 9, reference={"messageId": "m0"}))
    forwards, _ = read(write("old.json", export(messages)))
    assert {record.conversation_id for record in forwards} == {"vent/m0", "vent/m50", "vent/m100"}
    assert read(write("new.json", export(messages[::-1])))[0] == forwards


@pytest.mark.parametrize("step", [1, -1])
def test_the_parts_of_an_export_read_as_the_whole(read, write, step):
    messages = [
        message(f"m{at}", timestamp=f"2024-03-0{1 + at // 5}T10:{at:02}:00Z") for at in range(23)
    ]
    messages.append(message("late", 9, reference={"messageId": "m0"}))
    whole, _ = read(write("whole.json", export(messages)))
    for at in range(12):
        mark = f" [part {at + 1}]" if at else ""
        path = write(f"parts/vent [9]{mark}.json", export(messages[::step][2 * at : 2 * at + 2]))
    records, account = read(path.parent)
    assert records == whole
    assert account.name.endswith("vent [9].json")


def test_a_bots_answer_to_a_command_is_a_turn(read, write):
    messages = [message(kind, type=kind) for kind in ("20", "21", "23")]
    assert [each.turn_id for each in read(write("d.json", export(messages)))[0]] == ["20", "23"]
