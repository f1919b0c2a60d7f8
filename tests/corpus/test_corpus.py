import re
from collections import defaultdict

from empathkit.api.scorers import load_scorer
from empathkit.corpus.filters import ReplyFilter, ThreadFilter
from empathkit.scoring.measures import EMOTIONS, FINE_EMOTIONS

FILLER = "We used to walk by the river every single morning before work. "
THANKS = "Thank you so much, it really helps to hear that from someone."


def filter_rows(card):
    rows = re.findall(r"^\| (?:Thread: |Reply: |\*\*)(.+?)\** \| (\d+|-) \| (\d+) \|$", card, re.M)
    return {name: (int(threads.replace("-", "0")), int(turns)) for name, threads, turns in rows}


def test_a_thread_is_labelled_and_goes_into_both_sets(build, thread):
    done = build(thread("dog", ("mossy_1", 2, f"{THANKS} 😭")))
    (single,), (multi,) = done.single, done.multi
    assert single.conversation_id == multi.conversation_id
    assert single.turns == multi.turns[:4]
    assert [(turn.reply_to, turn.round) for turn in multi.turns] == [
        *[(None, 1), ("1", 1), ("1", 1), ("1", 1), ("2", 2)]
    ]
    post, reply, *_, thanks = multi.turns
    assert (post.emotion, post.empathy_degree) == ("sad", None)
    assert FINE_EMOTIONS[post.fine_emotion] in ("sad", None)
    levels = reply.reaction_level, reply.interpretation_level, reply.exploration_level
    assert reply.empathy_degree == max(levels) > 0
    assert (thanks.text, thanks.emoji, thanks.speaker) == (THANKS, ["😭"], post.speaker)
    assert all(turn.emotion in EMOTIONS for turn in multi.turns)
    assert load_scorer("fast").config.label in done.card
    assert "labels are a model's" in done.card
    assert "No thread fell in" in done.stderr


def test_each_thread_filter_is_counted_and_the_counts_add_up(build, thread):
    danger = "I have the pills ready and tonight I will take them all. I don't want to be alive."
    done = build(
        thread("dog", ("ivy_5", 1, "Oh no")),
        thread("cat", speakers=("mossy_1", "fern_2", "[deleted]", "reed_3")),
        thread("horse", ("ivy_5", 1, f"{FILLER * 12} My uncle died by suiciiiide.")),
        thread("goat", ("ivy_5", 1, "Cancer?")),
        thread("mouse", post="[removed]"),
        thread(
            "rat", post="MY DOG died yesterday, and I can't stop crying! I feel so sad and lonely"
        ),
        [*thread("hen")[:3], thread("hen")[3] | {"text": "Oh no"}],
        thread("duck", ("ivy_5", 1, f"{FILLER * 12} {danger}")),
        thread("pony", post="Which brand of brush is best for a {}? The shop has three kinds."),
    )
    rows = filter_rows(done.card)
    assert [rows[each.value][0] for each in ThreadFilter] == [1] * len(ThreadFilter)
    read, kept = rows.pop("Read"), rows.pop("Kept")
    assert (read, kept) == ((9, 40), (1, 4))
    assert tuple(map(sum, zip(kept, *rows.values(), strict=True))) == read


def test_replies_go_with_their_parent_and_a_long_post_is_trimmed(build, thread):
    post = thread()[0]["text"] + " We used to walk by the river every morning." * 15
    done = build(
        thread(
            "dog",
            ("ivy_5", 1, "[deleted]"),
            ("rush_6", 5, "That was a very unkind thing to say to someone."),
            ("ivy_5", 6, "I agree with you that it was not at all kind."),
            ("rush_6", 1, FILLER * 12),
            ("rush_6", 1, "The shop opens on Monday."),
            ("AutoModerator", 1, "Please remember to read the rules before you post here."),
            ("fern_2", 1, thread()[1]["text"]),
            ("mossy_1", 4, THANKS),
            post=post,
        )
    )
    opening, *replies = done.multi[0].turns
    assert opening.trimmed and post.startswith(opening.text) and opening.text.endswith("morning.")
    assert 50 < len(opening.text.split()) <= 100
    assert [turn.reply_to for turn in replies] == ["1", "1", "1", "4"]
    rows = filter_rows(done.card)
    assert {each.name: rows[each.value][1] for each in ReplyFilter if rows[each.value][1]} == {
        **dict.fromkeys(["UNREAD", "BOT", "LONG", "REPEAT", "TRIVIAL"], 1),
        "ORPHAN": 2,
    }


def test_a_chat_starts_at_its_trouble_and_survives_a_dropped_turn(build, thread):
    post, first, second, third = thread()
    greeting = post | {"text": "Good morning everyone, the meeting is at ten."}
    chat = [greeting, post, first, first | {"speaker": "ivy_5", "text": "oh"}, second, third]
    done = build([{"speaker": row["speaker"], "text": row["text"]} for row in chat])
    turns = done.single[0].turns
    assert turns[0].text == post["text"]
    assert [turn.reply_to for turn in turns] == [None, "1", None, "3"]


def test_nothing_leads_back_to_the_source(build, thread, tmp_path):
    mention = "So sorry, mossy_1. Ask Zorvath Quill or write to help@example.org for support."
    done = build(
        thread("dog", ("[deleted]", 1, mention)),
        thread("cat", speakers=("Zorvath Quill", "mossy_1", "reed_3", "sedge_4")),
    )
    dog, cat = sorted(done.single, key=lambda each: each.conversation_id)
    assert dog.turns[0].speaker == cat.turns[1].speaker == "speaker_1"
    assert dog.turns[4].speaker is None
    assert dog.turns[4].text == (
        f"So sorry, [speaker_1]. Ask [{cat.turns[0].speaker}] or write to [email] for support."
    )
    written = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir())
    assert not re.search("mossy|fern_|Zorvath|source-|threads.jsonl|example", written)


def test_no_text_or_thread_is_in_two_splits(build, thread):
    stock = "I am so very sorry for your loss, my thoughts are with you."
    threads = [
        thread(f"{age} year old dog", ("ivy_5", 1, stock), ("mossy_1", 2, f"{THANKS} {age}"))
        for age in range(2, 42)
    ]
    done = build(*threads)
    splits = defaultdict(set)
    for (_, split), part in done.parts.items():
        for each in part:
            for key in [each.conversation_id, *(turn.text for turn in each.turns)]:
                splits[key].add(split)
    assert stock in splits and all(len(found) == 1 for found in splits.values())
    assert all(done.parts.values())

    def posts(done):
        return [{each.turns[0].text for each in part} for part in done.parts.values()]

    assert posts(build(*reversed(threads))) == posts(done)


def test_nothing_left_says_why_and_writes_nothing(build, thread, tmp_path):
    done = build(thread("dog")[:3], thread("cat", ("ivy_5", 1, "Was it leukemia?")))
    assert done.returncode == 2
    assert f"{ThreadFilter.FEW_SPEAKERS.value}: 1; {ThreadFilter.DISEASE.value}: 1" in done.stderr
    assert "leukemia" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["threads.jsonl"]
