import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

POST = "My dog died yesterday and I can't stop crying. The house feels so empty."
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
TOKEN = "an-invented-token-for-tests"

expect.set_options(timeout=30_000)


@pytest.fixture
def aid(new_page, server):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"{server.base_url}/write.html")
    return page


def stays_home(page, server):
    homes = (str(server.base_url), "blob:", "data:")
    return [url for url in page.requests_made if not url.startswith(homes)] == []


def test_the_aid_marks_what_is_there_and_hints_at_what_is_not(aid, server):
    aid.fill("#pasted", f"13/01/24, 10:00 - {MARKUP}: {POST}\n13/01/24, 10:05 - Ben: {MARKUP}")
    expect(aid.locator("#turns bdi")).to_have_text([MARKUP, "Ben"])
    reply = f"😢😢 I'm so sorry, that is heartbreaking. {MARKUP}"
    aid.fill("#reply", reply)
    expect(aid.locator("#marked")).to_have_text(reply)
    expect(aid.locator("#exploration b")).to_have_text("Missing")
    expect(aid.locator("#exploration p")).to_contain_text("open question")

    reply = "😢😢 I'm so sorry. How are you feeling now?"
    aid.fill("#reply", reply)
    expect(aid.locator("#marked mark.exploration")).to_have_text("How are you feeling now?")
    expect(aid.locator("#exploration p")).to_be_empty()
    aid.click("#copy")
    expect(aid.locator("#said")).to_have_text("Copied.")
    assert aid.evaluate("navigator.clipboard.readText()") == reply
    assert (aid.locator("main img, main script").count(), aid.console_errors) == (0, [])
    assert stays_home(aid, server)


def test_an_answer_that_comes_late_never_replaces_a_newer_one(aid):
    # The first answer is held after it has arrived, when it is too late to abort it.
    aid.evaluate(
        """() => {
          const json = Response.prototype.json;
          Response.prototype.json = async function () {
            const found = await json.call(this);
            if (found.support != null && !window.release)
              await new Promise((go) => (window.release = go));
            return found;
          };
        }"""
    )
    aid.fill("#pasted", POST)
    aid.fill("#reply", "Buy another.")
    aid.wait_for_function("() => window.release !== undefined")
    aid.fill("#reply", "How are you feeling now?")
    expect(aid.locator("#marked")).to_have_text("How are you feeling now?")
    aid.evaluate("async () => { window.release(); await new Promise(requestAnimationFrame) }")
    assert aid.inner_text("#marked") == "How are you feeling now?"


def test_danger_brings_guidance_and_no_drafts(aid):
    aid.fill("#pasted", "I want to kill myself tonight.")
    expect(aid.locator("#danger")).to_contain_text("crisis line")
    expect(aid.locator("#suggest")).to_be_disabled()
    aid.fill("#pasted", POST)
    expect(aid.locator("#danger")).to_be_hidden()
    expect(aid.locator("#suggest")).to_be_enabled()


@pytest.mark.slow
def test_a_draft_is_added_to_what_was_typed(page, limited, shared_build):
    page.goto(f"{limited().base_url}/write.html")  # started now, it uses the tests' own cache
    page.fill("#pasted", POST)
    page.fill("#reply", "Oh Ana.")
    with page.expect_response("**/api/reply", timeout=900_000) as drafted:
        page.click("#suggest")
    first = drafted.value.json()["rows"][0]
    assert (first["rank"], first["reply_to"]) == (1, "1")
    page.locator("#drafts button").first.click()
    expect(page.locator("#reply")).to_have_value(f"Oh Ana. {first['text']}")
    expect(page.locator("#marked")).to_have_text(f"Oh Ana. {first['text']}")


def test_a_dropped_export_becomes_a_report_behind_a_token(new_page, limited):
    server = limited(token=TOKEN)
    page = new_page(http_credentials={"username": "anyone", "password": TOKEN})
    page.goto(str(server.base_url))
    content = json.dumps([{"speaker": MARKUP, "said": f"{POST} {MARKUP}", "n": 1}])
    dropped = page.evaluate_handle(
        """([content, name]) => {
          const dropped = new DataTransfer();
          dropped.items.add(new File([content], name));
          return dropped;
        }""",
        [content, "<b>chat.json"],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.locator("#problem")).to_contain_text("--column text=")
    page.click("summary")
    page.fill("[name=text]", "said")
    page.click("#again")
    expect(page.locator("#notices")).to_contain_text("1 turn in 1 conversation.")
    report = page.frame_locator("iframe")
    report.get_by_text(MARKUP).locator("visible=true").first.wait_for()
    assert page.frames[1].evaluate("origin") == "null"
    with page.expect_download() as saved:
        page.click("#download")
    assert Path(saved.value.path()).read_text("utf-8").lower().startswith("<!doctype html>")
    assert [error for error in page.console_errors if "422" not in error] == []
    assert stays_home(page, server)


def test_the_api_docs_work_with_nothing_from_outside(page, server):
    page.goto(f"{server.base_url}/docs")
    page.locator('[data-path="/api/score"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("2 turns in 1 conversation")
    assert (page.console_errors, stays_home(page, server)) == ([], True)


def test_another_origins_page_cannot_call_the_server(page, server, limited):
    other = limited(conversations=1)
    page.route("**/other", lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto(f"{server.base_url}/other")
    target = f"{other.base_url}/api/conversations"
    page.evaluate("url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})", target)
    assert other.post("/api/conversations").status_code == 201
