import pytest

from empathkit.errors import EmpathkitError

HELLO = [{"role": "user", "content": "Hi"}]


def test_only_speech_is_read(read, write):
    parts = [{"type": "text", "text": "I feel"}, {"type": "image_url"}, "*low*"]
    messages = [
        {"role": "system", "content": "Be kind"},
        {"role": "user", "name": "Ana", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        {"role": "tool", "content": {"ok": True}},
        {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]},
        {"role": "assistant", "content": "One moment", "tool_calls": [{}]},
        {"role": "user", "content": [{"type": "image_url"}]},
    ]
    records, account = read(write("log.jsonl", [{"messages": messages}]))
    turns = [(record.speaker, record.text) for record in records]
    assert turns == [("Ana", "I feel\n*low*"), ("assistant", "One moment"), ("user", None)]
    assert account.left_out == {"system messages": 1, "tool calls": 1, "tool results": 2}


def test_each_object_is_a_conversation_even_if_ids_repeat(read, write):
    turns = [{"from": "human", "value": "Hi"}, {"from": "function_call", "value": "{}"}]
    items = [{"id": "x", "conversations": turns}] * 2 + [{"conversations": turns}]
    records, _ = read(write("log.json", items))
    assert [record.conversation_id for record in records] == ["x", "x#2", 3]


def test_other_scalar_keys_are_kept(read, write):
    item = {"messages": HELLO, "Model": "v2", "rating": 4, "images": []}
    records, account = read(write("log.jsonl", [item]))
    assert records[0].extra == {"input_Model": "v2", "rating": 4}
    assert account.columns == {"input_Model": None, "rating": None}


def test_a_bare_array_is_one_conversation(read, write):
    records, account = read(
        write("log.json", [{"role": "system", "content": "Hm"}, *HELLO, *HELLO])
    )
    assert account.format.name == "messages"
    assert [record.conversation_id for record in records] == [1, 1]


def test_a_line_without_messages_is_placed(read, write):
    with pytest.raises(EmpathkitError, match='line 2: "messages" must be a list'):
        read(write("log.jsonl", [{"messages": HELLO}, {"prompt": "Hi"}]))


def test_a_log_is_recognised_behind_a_long_first_value(read, write):
    item = {"tools": ["x" * 300_000], "prompt": "a", "response": "b", "messages": HELLO}
    records, account = read(write("log.jsonl", [item, item]))
    assert (account.format.name, [record.text for record in records]) == ("messages", ["Hi"] * 2)


def test_items_with_no_role_are_no_turns_and_a_spoken_answer_is_one(read, write):
    items = [
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "name": "look_up", "arguments": "{}"},
        {"type": "function_call_output", "output": "ok"},
        {"role": "assistant", "content": None, "audio": {"transcript": "That hurts."}},
    ]
    records, account = read(write("log.jsonl", [{"messages": HELLO + items}]))
    assert [record.text for record in records] == ["Hi", "That hurts."]
    assert account.left_out == {"reasoning": 1, "tool calls": 1, "tool results": 1}
