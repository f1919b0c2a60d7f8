import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import empathkit

EXAMPLE = Path(__file__).parents[2] / "examples" / "support-group.csv"
POST = "My dog died yesterday and I can't stop crying. The house feels so empty."
WARM = "I'm so sorry. You must miss him terribly. How are you holding up?"
DANGER = "I want to kill myself tonight."
CHAT = [{"speaker": "ana", "text": POST}, {"speaker": "ben", "text": WARM}]


@pytest.mark.parametrize("verb", ["score", "threads", "speakers"])
def test_a_verb_gives_the_rows_that_python_does(server, verb):
    answer = server.post(f"/api/{verb}", json={"messages": CHAT}).json()
    assert answer["rows"] == getattr(empathkit, verb)(CHAT)
    assert answer["notices"][-1] == "2 turns in 1 conversation."


def test_compare_and_report(server):
    cold = [CHAT[0], {"speaker": "ben", "text": "Buy another one."}]
    rows = server.post("/api/compare", json={"a": cold, "b": CHAT}).json()["rows"]
    assert rows == empathkit.compare(cold, CHAT)
    assert rows[0]["difference"] > 1
    page = server.post("/api/report", json={"messages": CHAT})
    assert page.text.lower().startswith("<!doctype html>")
    assert page.headers["content-security-policy"].startswith("sandbox allow-scripts")


def test_a_zip_is_read_and_no_path_of_the_server_shows(server):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(EXAMPLE, "group.csv")
    files = [("files", ("../../~export.zip", packed.getvalue()))]
    files += [("files", ("-", "text\nHello"))] * 2
    *rows, one, other = server.post("/api/files/score", files=files).json()["rows"]
    assert rows == [row | {"source": "_export.zip/group.csv"} for row in empathkit.score(EXAMPLE)]
    assert [(row["source"], row["text"]) for row in (one, other)] == [
        ("_", "Hello"),
        ("2-_", "Hello"),
    ]


def test_the_uploaded_parts_of_a_discord_export_are_joined(server):
    name = "A server with a long name - Text channels - vent [123456789012345678]"
    files = []
    for number, mark in enumerate(["", " [part 2]"], 1):
        export = {"guild": {}, "channel": {}, "messages": [{"id": number, "content": "Hello"}]}
        files.append(("files", (f"{name}{mark}.json", json.dumps(export))))
    rows = server.post("/api/files/score", files=files).json()["rows"]
    assert [row["conversation_id"] for row in rows] == ["channel/1"] * 2


def test_an_uploads_column_is_named_once(server):
    def sent(*columns):
        files = {"files": ("a.csv", "one,two\nHello,Goodbye\n")}
        return server.post("/api/files/score", files=files, params={"column": columns})

    assert sent("Text=two").json()["rows"][0]["text"] == "Goodbye"
    for refused in (sent("text=one", "TEXT=two"), sent("two")):
        assert refused.is_client_error and "give each name once" in refused.text


def test_a_live_conversation_from_start_to_deletion(server):
    name = server.post("/api/conversations").json()["conversation_id"]
    path = f"/api/conversations/{name}"
    rows = [server.post(f"{path}/messages", json=message).json() for message in CHAT]
    same = {"conversation_id": name, "source": "live"}
    assert len(name) == 32
    assert rows == server.get(path).json()["rows"] == [row | same for row in empathkit.score(CHAT)]
    assert server.post(f"{path}/messages", json={"text": "x", "turn_id": 1}).status_code == 409
    assert [server.delete(path).status_code, server.get(path).status_code] == [204, 404]


def test_32_clients_can_share_a_conversation(server):
    path = f"/api/conversations/{server.post('/api/conversations').json()['conversation_id']}"
    with ThreadPoolExecutor(32) as pool:
        added = pool.map(lambda each: server.post(f"{path}/messages", json=each), CHAT * 16)
        assert {answer.status_code for answer in added} == {201}
    rows = server.get(path).json()["rows"]
    whole = empathkit.score([{"speaker": row["speaker"], "text": row["text"]} for row in rows])
    for column in ("turn_id", "round", "empathy", "support"):
        assert [row[column] for row in rows] == [row[column] for row in whole]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("score", {"messages": str(EXAMPLE)}, "body.messages: Input should be a valid list"),
        ("score", {"messages": [str(EXAMPLE)]}, "body.messages.0: Input should be a valid dict"),
        ("compare", {"a": [str(EXAMPLE)], "b": CHAT}, "body.a.0"),
        ("score", {"messages": CHAT, "model": "fast"}, "body.model: Extra inputs"),
        ("reply", {"messages": CHAT, "generator": "other"}, "body.generator: Extra inputs"),
        ("reply", {"messages": CHAT, "n": 0}, "body.n"),
        ("score", {"messages": []}, "at least 1 item"),
        ("score", {"messages": [{"colour": "red", "size": 1}]}, "text"),
        ("score", {"messages": [{"text": "a", f"k{n}": 1} for n in range(101)]}, "over 100"),
        ("aid/situation", {"text": POST, "to": "2"}, "numbered 1 to 1"),
    ],
)
def test_a_bad_request_is_told_its_cause(server, path, body, cause):
    answer = server.post(f"/api/{path}", json=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True), answer.text


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b'{"messages": [{"text": "a", "deep": ' + b"[" * 300 + b"]" * 300 + b"}]}",
        b'{"messages": [{"text": "a"}], "\\ud83d": 1}',
    ],
    ids=range(5),
)
def test_broken_json_is_refused(server, body):
    answer = server.post("/api/score", content=body, headers={"content-type": "application/json"})
    assert answer.status_code in (400, 422)
    assert answer.json()["detail"]


def test_json_sent_as_a_form_is_told_so(server):
    assert "Content-Type" in server.post("/api/score", data={"a": "b"}).json()["detail"]


@pytest.mark.parametrize(
    ("pasted", "speakers", "to"),
    [
        (POST, [None], "1"),
        (f"Honestly: {POST}", [None], "1"),
        (f"Cy: Morning all!\nAna: {POST}\nCy: Anyone for lunch?", ["Cy", "Ana", "Cy"], None),
        (f"13/01/2024, 10:00 - Ana: {POST}\n13/01/2024, 10:05 - Ben: oh", ["Ana", "Ben"], "1"),
    ],
)
def test_the_aid_reads_a_message_or_a_chat(server, pasted, speakers, to):
    found = server.post("/api/aid/situation", json={"text": pasted}).json()
    assert [turn["speaker"] for turn in found["turns"]] == speakers
    assert to in (None, found["to"])
    assert found["guidance"] is found["risk_guidance"] is None


@pytest.mark.parametrize(
    "pasted",
    [f"{DANGER}\nMum: Dinner!\nMe: Coming.\nMum: Now.", f"Ana: Hi all\nBen: {DANGER}\nAna: lol"],
)
def test_the_aid_tells_of_danger_wherever_it_stands(server, pasted):
    found = server.post("/api/aid/situation", json={"text": pasted, "to": "1"}).json()
    assert "crisis line" in found["risk_guidance"]


def test_the_aid_gives_the_scores_of_score_and_a_hint_for_what_is_missing(server, answer):
    reply = "I'm so sorry, that is heartbreaking."
    found = server.post("/api/aid/check", json={"message": POST, "reply": reply}).json()
    assert (found["support"], found["evidence"]) == tuple(
        answer(reply, POST)[name] for name in ("support", "evidence")
    )
    reaction, _, exploration = found["kinds"]
    assert (reaction["state"] != "missing", reaction["hint"]) == (True, None)
    assert (exploration["state"], "question" in exploration["hint"]) == ("missing", True)
