"""Markup in every field, overlapping evidence, and great sizes, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

import empathkit
from empathkit.conversation import Conversation, Turn
from empathkit.reporting.page import render
from empathkit.reporting.scored import Scored
from empathkit.scoring.scorer import Scores

MARKUP = [
    "</script><script>alert(1)</script>",
    "<!--<script>",
    '"><img src=x onerror=alert(1)>',
    "</title></style><b>{{ 7 * 7 }}&amp;\u2028",
    "__proto__",
]
WARM = Scores(2, 2, 0.5, 2, 0, 0, 2, 0, 0, [], 2.0, "supportive", False)


def page_of(turns, scores):
    return render([Scored(Conversation.link("c", turns), scores, "made.csv")], "test")


def test_markup_stays_text(visit, tmp_path):
    text = f"I'm so sorry, that sounds really hard. How are you feeling? {' '.join(MARKUP)} end"
    rows = [
        {"conversation_id": MARKUP[0], "turn_id": each, "speaker": each, "text": text}
        for each in MARKUP
    ]
    source = tmp_path / "<!--<img src=x onerror=alert(1)>.jsonl"
    source.write_text("\n".join(map(json.dumps, rows)))
    tab = visit(empathkit.report(source))
    assert source.name in tab.title() and source.name in tab.inner_text(".masthead")
    tab.locator("#all-speakers").get_by_text(MARKUP[2]).click()
    expect(tab.locator(".queue .name")).to_have_text([MARKUP[2]])
    tab.click(".queue a")
    expect(tab.locator("#conversation-title bdi")).to_have_text(MARKUP[0])
    assert tab.locator(".turn .message").all_text_contents() == [text] * len(MARKUP)
    assert tab.locator(".turn .name").all_text_contents() == [each.strip() for each in MARKUP]
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 1)


def test_the_policy_allows_only_our_own_script(page, example_html):
    page.set_content(
        example_html.replace("<main>", "<main><script>document.title = 'ran'</script>")
    )
    expect(page.locator(".queue li")).to_have_count(8)
    assert page.title() != "ran" and "Content Security Policy" in page.console_errors[0]


def test_overlapping_evidence_after_emoji_marks_the_right_words(visit):
    text = "😭😭 𝒪h no, so 🫂 sorry, how are you? " + "more " * 900 + "the end"
    spans = {
        "reaction": "𝒪h no, so 🫂 sorry",
        "interpretation": "so 🫂 sorry, how",
        "exploration": "sorry, how are you?",
    }
    evidence = [
        (kind, text.index(each), text.index(each) + len(each)) for kind, each in spans.items()
    ]
    html = page_of([Turn("1", text, "a")], [WARM._replace(evidence=evidence)])
    tab = visit(html, "#conversation?n=1")
    for kind, words in spans.items():
        assert "".join(tab.locator(f".turn mark.{kind}").all_text_contents()) == words
    expect(tab.locator(".turn mark.reaction.interpretation.exploration")).to_have_text("sorry")
    tab.get_by_role("button", name="Show all of it").click()
    assert tab.text_content(".turn .message") == text


@pytest.mark.slow
def test_a_chain_of_50000_turns_among_200_speakers(visit):
    turns = [
        Turn(str(at), f"Message {at}.", f"member {at % 200}", str(at - 1) if at > 1 else None)
        for at in range(1, 50_001)
    ]
    tab = visit(page_of(turns, [WARM] * len(turns)), "#conversation?n=1&turn=50000")
    expect(tab.locator("#turn-49999")).to_be_in_viewport()
    expect(tab.locator("#turn-49999")).to_contain_text("depth 49,999")
    expect(tab.locator(".turn")).to_have_count(100)
    tab.locator("#turns").get_by_role("button", name="Previous").click()
    expect(tab.locator(".turn .message").first).to_have_text("Message 49801.")

    expect(tab.locator("#support .node.bundle .name")).to_have_text(["192 others"] * 2)
    tab.fill("#support input", "member 19")
    expect(tab.locator("#support .link title")).to_have_text(
        ["member 19 to member 18: 250 replies", "member 20 to member 19: 250 replies"]
    )
    for rounds in (25, 3):
        expect(tab.locator("#moods")).to_contain_text(f"of {rounds} rounds")
        tab.locator(".mood").first.click()
    expect(tab.locator(".mood title").first).to_contain_text("member 1, round 1:")

    tab.get_by_label("Search").fill("message 31415.")
    expect(tab.locator(".turn .message")).to_have_text(["Message 31415."])


def test_turns_with_no_speakers_and_no_scores(visit):
    tab = visit(empathkit.report([{"text": ""}, {"text": "[deleted]"}]))
    assert tab.locator(".figures dd").all_inner_texts() == ["2", "2", "0", "0", "–"]
    tab.locator(".queue a").first.click()
    expect(tab.locator(".turn .facts")).to_contain_text("so it has no scores")
    expect(tab.locator("#moods")).to_have_text("No named speaker has a scored turn.")
