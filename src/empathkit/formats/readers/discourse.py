"""Discourse topics, as the forum's API gives them, or single posts."""

from collections import Counter
from collections.abc import Iterator

from empathkit.formats import limits
from empathkit.formats.html_text import TooDeepError, discourse_text
from empathkit.formats.json_fields import Fields, json_fields
from empathkit.formats.json_files import first_object
from empathkit.formats.markup import titled
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_FIRST_POST = "1"
_MOST_PRINTED = 1000  # posts that ?print=true gives
_REGULAR, _STAFF_COLOUR, _WHISPER = 1, 2, 4


def recognises(source: Source) -> bool:
    first = first_object(source) or {}
    is_post = {"cooked", "post_number"} <= first.keys()
    return is_post or isinstance(first.get("post_stream"), dict)


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    held, sizes = Counter[str | int](), Counter[str | int]()  # a topic can come in several pieces
    openers: dict[str | int, str] = {}
    for number, item in enumerate(json_fields(source), 1):
        if "cooked" in item.raw:
            yield from _topic([item], None, number, account)
            continue
        stream = item.object("post_stream")
        if "posts" not in stream.raw:
            raise item.wrong("post_stream", "an object with posts")
        posts = stream.objects("posts")
        listed = stream.raw.get("stream")
        whole = len(listed) if isinstance(listed, list) else item.integer("posts_count") or 0
        topic = item.id("id") or number
        held[topic] += len(posts)
        sizes[topic] = max(sizes[topic], whole)
        if opener := item.object("details").object("created_by").id("username"):
            openers[topic] = opener
        yield from _topic(posts, openers.get(topic), topic, account, item.text("title"))
    if missing := (sizes - held).total():
        cure = (
            "Add ?print=true to the topic's .json address for the rest"
            if max(sizes.values()) <= _MOST_PRINTED
            else "Fetch the rest from the topic's posts.json, and add each answer to this file"
        )
        account.remarks.append(
            f"partial export: it holds {held.total():,} of {held.total() + missing:,} posts. {cure}"
        )


def _topic(
    posts: list[Fields],
    opener: str | None,
    topic: str | int,
    account: Account,
    title: str | None = None,
) -> Iterator[Record]:
    for post in posts:
        kind = post.integer("post_type") or _REGULAR
        if kind not in (_REGULAR, _STAFF_COLOUR) or post.id("action_code"):
            account.left_out["staff whispers" if kind == _WHISPER else "system posts"] += 1
            continue
        number, speaker = post.required_id("post_number"), post.id("username")
        parent = post.id("reply_to_post_number")
        text = _text(post)
        if number == _FIRST_POST:
            opener, text = speaker, titled(title, text)
        elif parent is None and (speaker is None or speaker != opener):
            parent = _FIRST_POST  # Discourse records no link for a reply to the topic itself
        conversation = post.id("topic_id") or topic
        yield Record(text, conversation, number, speaker, parent, post.time("created_at"))


def _text(post: Fields) -> str | None:
    # In both cases the forum has put its own notice in place of the words.
    if post.raw.get("user_deleted"):
        return "[deleted]"
    if post.raw.get("cooked_hidden"):
        return "[removed]"
    try:
        return discourse_text(post.text("cooked") or "")
    except TooDeepError:
        raise post.source.error(
            f"its HTML is nested over {limits.HTML_DEPTH} levels deep. Take the post out.",
            f"{post.place}, post {post.id('post_number')}",
        ) from None


FORMAT = Format("discourse", recognises, read)
