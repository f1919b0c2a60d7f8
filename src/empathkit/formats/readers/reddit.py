"""Reddit: dumps of submissions and of comments, and threads with their comments nested."""

import re
from collections.abc import Iterator

from empathkit.formats.json_fields import Fields, json_fields
from empathkit.formats.json_files import first_object
from empathkit.formats.markup import reddit_text, titled, unescape_brackets
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_SIGNATURES = (
    {"id", "link_id", "body"},
    {"id", "title", "selftext"},
    {"id", "title", "subreddit", "created_utc"},
    {"sid", "title:"},
    {"sid", "title", "comments"},
)
_NOTICE = re.compile(r"\[ Removed by (?:[Rr]eddit|moderator)\b[^\n]{0,200} \]")
_BASE_36 = "0123456789abcdefghijklmnopqrstuvwxyz"


def recognises(source: Source) -> bool:
    first = first_object(source) or {}
    return any(keys <= first.keys() for keys in _SIGNATURES)


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    for item in json_fields(source):
        if "sid" in item.raw:
            yield from _nested_thread(item)
        elif "title" in item.raw and "link_id" not in item.raw:
            post = item.required_id("id").removeprefix("t3_")
            text = _post_text(item.text("title"), item.text("selftext"))
            yield Record(text, post, post, item.id("author"), None, item.time("created_utc"))
        else:
            yield _comment(item)


def _comment(comment: Fields) -> Record:
    post = comment.required_id("link_id").removeprefix("t3_")
    return Record(
        _text(comment.text("body")),
        post,
        _comment_id(comment.required_id("id"), post),
        comment.id("author"),
        _parent(comment, post),
        comment.time("created_utc"),
    )


def _comment_id(given: str, post: str) -> str:
    """Posts and comments are numbered apart, so a comment can have its post's number."""
    bare = given.removeprefix("t1_")
    return f"t1_{bare}" if bare == post else bare


def _parent(comment: Fields, post: str) -> str:
    number = comment.raw.get("parent_id")
    if isinstance(number, int) and number > 0:
        digits = ""
        while number:
            number, digit = divmod(number, 36)
            digits = _BASE_36[digit] + digits
        return digits
    parent = comment.id("parent_id") or post
    return _comment_id(parent, post) if parent.startswith("t1_") else parent.removeprefix("t3_")


def _post_text(title: str | None, body: str | None) -> str | None:
    title = unescape_brackets(title or "").strip()  # a title is not Markdown
    if title == "[deleted by user]":
        return "[deleted]"
    if _NOTICE.fullmatch(title):
        return _text(body) or "[removed]"
    return titled(title, _text(body))


def _text(body: str | None) -> str | None:
    return "[removed]" if _NOTICE.fullmatch(body or "") else reddit_text(body or "")


def _nested_thread(thread: Fields) -> Iterator[Record]:
    post = thread.required_id("sid")
    text = _post_text(thread.text("title:") or thread.text("title"), thread.text("text"))
    yield Record(text, post, post, thread.id("author"), None, thread.time("created"))
    yield from _nested_replies(thread.object("comments"), post, post)


def _nested_replies(replies: Fields, post: str, parent: str) -> Iterator[Record]:
    for key in replies.raw:
        reply, turn = replies.object(key), _comment_id(key, post)
        text = _text(reply.text("text"))
        yield Record(text, post, turn, reply.id("author"), parent, reply.time("created"))
        yield from _nested_replies(reply.object("replies"), post, turn)


FORMAT = Format("reddit", recognises, read, shares_ids=True)
