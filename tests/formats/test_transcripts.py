"""WebVTT and plain transcripts, and damage to any plain-text export."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from empathkit.errors import EmpathkitError
from empathkit.formats.inputs import Inputs
from empathkit.formats.record import ReadOptions

TEAMS = """WEBVTT - weekly call
Kind: captions

STYLE
::cue { color: red }

NOTE a --> b
is not a cue

a1/1-0
00:01.000 --> 00:02.000 align:left
<v Oak, Ana>I lost my job
on <i>Friday</i></v>

a1/1-1
00:02.000 --> 00:03.000
<v.loud Oak, Ana>&amp; I can&#39;t <00:00:02.500>sleep</v>

00:03.000 --> 00:04.000
Mm.

00:04.000 --> 00:05.000
<v Ben></v>

01:00:05.250 --> 01:00:06.000
<v Ben>Listen: I <3 you</v> <v Cy>So do I
"""
PLAIN = """Interview 3: After the move
Date: 5 March

Ana: I have two worries: money, and Mum.
Here is the thing: she fell at 10:30.
https://example.org/a
Note: this is new.

Ben Oak (nurse): That sounds frightening.
Reasons:
because: of the stairs
Ana:yes
"""
WHATSAPP = (
    "[20/03/24, 9:01:02 PM] Ana: hi\nthere\n[21/03/24, 9:02:00 AM] Ben: \u200eimage omitted\n"
)


def read(content, **options):
    with tempfile.TemporaryDirectory() as folder, closing(Inputs(ReadOptions(**options))) as inputs:
        path = Path(folder, "input")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        inputs.add([path])
        ((account, records),) = inputs.records()
        return list(records), account


def said(content, **options):
    return [(record.speaker, record.text) for record in read(content, **options)[0]]


def captions(*texts, step=1):
    cues = (
        f"{at + 1}\n00:00:{at * step:02}.000 --> 00:00:{at * step + 1:02}.000\n{text}\n\n"
        for at, text in enumerate(texts)
    )
    return "WEBVTT\n\n" + "".join(cues)


def test_teams_voices():
    records, account = read(TEAMS)
    assert [record[:6] for record in records] == [
        ("I lost my job on Friday & I can't sleep", 1, "1", "Oak, Ana", None, "00:00:01.000"),
        ("Mm.", 1, "2", None, None, "00:00:03.000"),
        ("Listen: I <3 you", 1, "3", "Ben", None, "01:00:05.250"),
        ("So do I", 1, "4", "Cy", None, "01:00:05.250"),
    ]
    assert account.left_out == {"notes and styles": 2, "empty cues": 1}


@pytest.mark.parametrize("between_cues", ["\n\n", "\n"])
def test_zoom_names(between_cues):
    text = captions("Ana (she/her): One thing:", "Ana (she/her): rent.", "ben's old phone: Oh.")
    expected = [("Ana (she/her)", "One thing: rent."), ("ben's old phone", "Oh.")]
    assert said(text.replace("\n\n", between_cues)) == expected


def test_a_voice_ends_at_its_closing_tag_and_ruby_text_is_not_speech():
    text = captions("<v Ana>I miss <ruby>Kyoto<rt>kyo-to</rt></ruby>.</v> [door shuts]")
    assert said(text) == [("Ana", "I miss Kyoto."), (None, "[door shuts]")]


def test_cues_without_names_join_into_sentences():
    text = captions("Ana: I was", "thinking.", "The point is: we", "should go.", "Yes")
    sentences = [("Ana", "I was thinking."), (None, "The point is: we should go."), (None, "Yes")]
    assert said(text) == sentences
    assert said(captions("well", "anyway", step=10)) == [(None, "well"), (None, "anyway")]


def test_a_broken_cue_names_its_line():
    with pytest.raises(EmpathkitError, match="input, line 4: a cue's times are cut off"):
        read("WEBVTT\n\n1\n00:00:01.000 --> 00:0")


def test_a_plain_transcript():
    records, account = read(PLAIN)
    assert [record[1:4] for record in records] == [
        (1, "1", "Ana"),
        (1, "2", "Ben Oak (nurse)"),
        (1, "3", "Ana"),
    ]
    assert [record.text for record in records] == [
        "I have two worries: money, and Mum.\nHere is the thing: she fell at 10:30.\n"
        "https://example.org/a\nNote: this is new.",
        "That sounds frightening.\nReasons:\nbecause: of the stairs",
        "yes",
    ]
    assert account.left_out == {"lines above the first turn": 2}


@pytest.mark.parametrize(
    "line", ["[{}] {}: {}", "({}) {}: {}", "{} {}: {}", "{1} [{0}]: {2}", "{1} ({0}): {2}"]
)
def test_times(line):
    turns = [("00:12", "Speaker 1", "Hello"), ("01:00:05", "Speaker 2", "Hi")]
    records, _ = read("\n".join(line.format(*turn) for turn in turns))
    assert [(record.timestamp, record.speaker, record.text) for record in records] == turns


@pytest.mark.parametrize(
    "table",
    [
        "speaker,text\nAna,Note: hi\nBen,Well: no\n",
        "text,speaker\nAna: hi,x\nBen: no,y\nAna: oh,x\n",
        "text\nAna: hi\nBen: no\nAna: oh\n",
        "said\twho\nAna: hi\tx\nBen: no\ty\nAna: oh\tx\n",
        "Wave: 1\nSite: Leeds\nCoder: Ana\nspeaker, text\nAna, hi\n",
        "Wave: 1\nSite: Leeds\nSite: York\nspeaker,text\nAna,hi\n",
        "Wave: 1,\nSite: Leeds,\nwho,said\nAna,hi\n",
        'id;said\n1;"Ana: hi\nBen: no\nAna: oh"\n2;"Ana: so\nBen: yes"\n',
        'id,text\n1,"Look:\n20/03/24, 09:00 - Ana: hi"\n',
    ],
)
def test_a_table_is_never_taken_for_a_transcript(tmp_path, table):
    (tmp_path / "input").write_text(table)
    with closing(Inputs(ReadOptions())) as inputs:
        inputs.add([tmp_path / "input"])
        assert [account.format.name for _, account in inputs.found] == ["csv"]


def test_text_without_speakers_is_refused():
    with pytest.raises(EmpathkitError, match="no line starts with a speaker's name"):
        read("Dear diary\nI slept badly.\n", format="transcript")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.sampled_from(["Oh, no.", "See: this", "At 10:30?", "Café"]), min_size=2, max_size=9
    ),
    st.sampled_from([("Ana", "Zoë B."), ("T", "C"), ("user", "assistant"), ("P 1", "P 2")]),
    st.sampled_from(["{}: {}", "{}:\t{}", "{}:\n{}\n", "**{}:** {}\n", "<v {}>{}</v>", "zoom"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_another_spelling_gives_the_same_turns(texts, names, line, newline, encoding):
    turns = [(names[at % 2], text) for at, text in enumerate(texts)]
    lines = [line.replace("zoom", "{}: {}").format(*turn) for turn in turns]
    text = captions(*lines) if line.startswith(("<v", "zoom")) else "\n".join(lines) + "\n"
    assert said(text.replace("\n", newline).encode(encoding)) == turns


@pytest.mark.parametrize(
    ("name", "text"),
    [("webvtt", TEAMS), ("transcript", PLAIN), ("whatsapp", WHATSAPP)],
    ids=["webvtt", "transcript", "whatsapp"],
)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data())
def test_damage_gives_turns_or_our_own_error(name, text, data):
    whole = text.encode()
    start = data.draw(st.integers(0, len(whole)))
    end = data.draw(st.integers(start, len(whole)))
    patch = data.draw(st.binary(max_size=4) | st.text("09:<>[]\n\r -", max_size=6).map(str.encode))
    try:
        records, _ = read(whole[:start] + patch + whole[end:], format=name)
    except EmpathkitError as error:
        assert "input" in str(error)
    else:
        assert [record.turn_id for record in records] == [str(n + 1) for n in range(len(records))]


@pytest.mark.parametrize("unit", [" ", "<v ", "<v.", "<1", "1:", "a, ", "\u200e<", "(", "&#1"])
def test_long_runs_of_marks_do_not_hide_the_speakers(unit):
    long = unit * 50_000
    for name, text in (
        ("webvtt", captions("<v Ana>Hi", long)),
        ("transcript", f"Ana: Hi {long}\n{long}\nBen: x\n"),
        ("whatsapp", f"20/03/24, 09:00 - Ana: Hi {long}>\n{long}\n20/03/24, 09:00 - {long}"),
    ):
        assert read(text, format=name)[0][0].speaker == "Ana"


def test_an_accent_typed_in_two_ways_is_one_speaker():
    records, _ = read("Zo\u00eb: Hi\nBen: Hello\nZoe\u0308: Bye\n")
    assert [record.speaker for record in records] == ["Zo\u00eb", "Ben", "Zo\u00eb"]
