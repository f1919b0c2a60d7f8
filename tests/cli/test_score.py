import contextlib
import csv
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from empathkit.scoring.model import BUNDLED

EXAMPLE = Path(__file__).parents[2] / "examples" / "support-group.csv"
COMMAND = [sys.executable, "-m", "empathkit"]
COLUMNS = (
    "conversation_id turn_id reply_to speaker timestamp text round empathy intensity polarity "
    "reaction interpretation exploration reaction_level interpretation_level exploration_level "
    "evidence support emotion risk note source model"
)


def test_piped_rows_are_json_lines_and_messages_go_elsewhere(run):
    done = run("score", EXAMPLE)
    assert done.returncode == 0
    assert len(done.rows) == done.stdout.count("\n") == 8
    assert " ".join(done.rows[0]) == COLUMNS
    assert done.rows[2]["support"] > 3 > 0.5 > done.rows[1]["support"]
    assert "8 records read" in done.stderr
    assert "grouped by their conversation ids" in done.stderr


def test_standard_input_to_csv(run, tmp_path):
    lines = [{"text": "=1+1", "Empathy": "007"}, {"text": "", "Empathy": "2"}]
    run("score", "-", "-o", "out.csv", input="\n".join(map(json.dumps, lines)))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        first, second = csv.DictReader(file)
    assert (first["text"], first["input_Empathy"], first["evidence"]) == ("'=1+1", "007", "[]")
    assert (second["empathy"], second["note"]) == ("", "empty")


def test_scoring_imports_no_pytorch_and_opens_no_connection():
    code = (
        "import sys\n"
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and sys.exit('connected'))\n"
        "import empathkit\n"
        "empathkit.score([{'text': 'hello'}, {'text': 'estoy muy triste hoy'}])\n"
        "print(sorted({'torch', 'transformers', 'pandas', 'polars'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_onnx_runtime_keeps_no_usage_report(run, tmp_path):
    """With its telemetry on, it leaves a device id and a queue of events in the cache folder."""
    unset = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT", "CI"))
    }
    assert run("score", EXAMPLE, env=unset).returncode == 0
    assert not list(tmp_path.iterdir())


def test_a_terminal_marks_evidence_and_obeys_nothing_in_the_text(tmp_path):
    path = tmp_path / "chat.csv"
    path.write_text(
        "speaker,text\n[red]a,My cat died today \x1b]0;title\x07 [bold]\nb,I'm so sorry.\n"
    )
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "NO_COLOR": ""}
    subprocess.run([*COMMAND, "score", path], stdout=theirs, env=environment, check=True)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while data := os.read(ours, 4096):
            shown += data
    assert b"\x1b[1;35mI'm so sorry." in shown
    assert b"[red]a" in shown
    assert b"[bold]" in shown
    assert b"\x1b]0" not in shown


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nowhere.csv"], "nowhere.csv: no such file"),
        (["long" * 100], "too long"),
        (["numbers.csv"], "--column text="),
        (["picture.csv"], "picture.csv"),
        (["chat.csv", "-o", "chat.csv"], "also an input"),
        (["chat.csv", "-o", "out.docx"], ".parquet"),
        (["chat.csv", "--model", "best"], "no such model"),
        (["chat.csv", "--gap", "soon"], "6h"),
        (["chat.csv", "--column", "text"], "text=Message"),
        (["huge.csv", "-o", "out.csv"], "1,000,000 characters"),
        (["long.csv", "-o", "out.xlsx"], "32,767"),
    ],
)
def test_bad_input_gets_one_message(run, tmp_path, arguments, named):
    shutil.copy(EXAMPLE, tmp_path / "chat.csv")
    (tmp_path / "numbers.csv").write_text("age,height\n1,2\n")
    (tmp_path / "picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    (tmp_path / "huge.csv").write_text("text\n" + "word " * 200_001)
    (tmp_path / "long.csv").write_text("text\n" + "word " * 7_000)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("score", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert named in done.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["config.json", "encoder.onnx", "heads.onnx", "tokenizer.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 100)])
def test_a_damaged_model_folder_is_named(run, tmp_path, name, damage):
    damage(shutil.copytree(BUNDLED["fast"], tmp_path / "mine") / name)
    done = run("score", EXAMPLE, "--model", "mine")
    assert done.returncode == 2
    assert "mine: the model folder is damaged" in done.stderr
    assert name in done.stderr


@pytest.fixture
def long_input(tmp_path):
    """Enough characters for a journal to be kept. Most are spaces, which cost nothing to score."""
    path = tmp_path / "long.jsonl"
    text = f"The secret timetable{' ' * 280}is on the board."
    lines = (json.dumps({"conversation_id": at // 5, "text": f"{at} {text}"}) for at in range(3600))
    path.write_text("\n".join(lines))
    return path


def test_a_closed_pipe_is_no_fault(long_input):
    with subprocess.Popen(
        [*COMMAND, "score", long_input], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert json.loads(process.stdout.readline())["turn_id"] == "1"
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_a_full_disk_leaves_the_old_output(run, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    done = run(
        *("score", EXAMPLE, "-o", "out.jsonl"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode == 2
    assert "disk is full" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.jsonl", "old")]


@pytest.mark.skipif(sys.platform != "linux", reason="the cache folder is moved by XDG_CACHE_HOME")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_text_behind_and_goes_on(run, tmp_path, long_input, stop):
    output, journals = tmp_path / "out.jsonl", tmp_path / "cache" / "empathkit" / "unfinished"
    command = [*COMMAND, "score", long_input, "-o", output]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not any(draft.stat().st_size for draft in tmp_path.glob(".empathkit-*/draft")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "long.jsonl"}
    (journal,) = journals.iterdir()
    assert journal.stat().st_mode & 0o077 == 0
    assert b"secret" not in journal.read_bytes()

    assert "Going on" in run("score", long_input, "-o", output).stderr
    assert not list(journals.iterdir())
    resumed = [json.loads(line) for line in output.read_text().splitlines()]
    assert len(resumed) == 3600
    long_input.write_text("\n".join(long_input.read_text().splitlines()[:20]))
    assert resumed[:20] == run("score", long_input).rows


def test_standard_input_is_not_overwritten(run, tmp_path):
    with Path(shutil.copy(EXAMPLE, tmp_path / "chat.csv")).open() as file:
        assert "also an input" in run("score", "-", "-o", "chat.csv", stdin=file).stderr


def test_a_column_can_be_switched_off(run):
    first = run("score", EXAMPLE, "--column", "speaker=").rows[0]
    assert (first["speaker"], first["input_speaker"]) == (None, "poster")
