"""One Discord channel or thread, as DiscordChatExporter writes it in JSON."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice, pairwise
from typing import Any

from empathkit.formats.channels import backwards, split_channel
from empathkit.formats.json_fields import Fields, iso_time
from empathkit.formats.json_files import first_object, json_objects_under
from empathkit.formats.markup import discord_text
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source
from empathkit.formats.speaker_names import SpeakerNames

# 20 and 23, which the exporter has no name for, are a bot's answers to commands.
_SPEECH = (None, "Default", "Reply", "0", "19", "20", "23")
_PART_MARK = re.compile(r" \[part \d+\](?=\.json)")
_DELETED_ACCOUNTS = "456226577798135808"  # Discord gives them all this one id
_MESSAGES_SAMPLED = 100


def recognises(source: Source) -> bool:
    first = first_object(source) or {}
    return isinstance(first.get("channel"), dict) and {"guild", "messages"} <= first.keys()


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    header = Fields(source, "line 1", first_object(source) or {})
    channel = header.object("channel")
    name, channel_id = channel.id("name") or "channel", channel.id("id")
    if any(header.object("dateRange").raw.values()):
        account.remarks.append("partial export: it is limited to a range of dates")
    parts = sorted([source, *account.other_parts], key=_start) if account.other_parts else [source]
    records = _messages(parts, account, f"{name}/{channel_id}", channel_id)
    is_thread = (channel.id("type") or "").endswith("Thread")  # forum posts are threads too
    yield from records if is_thread else split_channel(records, name, options.gap)


def _messages(
    parts: list[Source], account: Account, conversation: str, channel_id: str | None
) -> Iterator[Record]:
    speakers = SpeakerNames()
    for message in (Fields(part, *each) for part in parts for each in _oldest_first(part)):
        if message.id("type") not in _SPEECH:
            account.left_out["system messages"] += 1
            continue
        mentioned = {user.required_id("id"): _name(user) for user in message.objects("mentions")}
        reference = message.object("reference")
        # A forward refers to a message too, but does not answer it.
        is_reply = reference.id("type") != "Forward" and (
            channel_id is None or reference.id("channelId") in (None, channel_id)
        )
        yield Record(
            discord_text(message.text("content") or "", mentioned),
            conversation,
            message.required_id("id"),
            _speaker(message.object("author"), speakers),
            reference.id("messageId") if is_reply else None,
            message.time("timestamp"),
        )


def _start(part: Source) -> datetime:
    """Parts are numbered in the order of the export, which may be newest first."""
    _, first = next(json_objects_under(part, "messages"), ("", {}))
    return datetime.fromisoformat(iso_time(first.get("timestamp")) or "0001-01-01T00:00Z")


def _oldest_first(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    messages = json_objects_under(source, "messages")
    start = list(islice(messages, _MESSAGES_SAMPLED))
    stamps = (iso_time(raw.get("timestamp")) for _, raw in start)
    times = [datetime.fromisoformat(stamp) for stamp in stamps if stamp]
    steps_back = sum((later < earlier) - (later > earlier) for earlier, later in pairwise(times))
    return backwards(chain(start, messages)) if steps_back > 0 else chain(start, messages)


def _name(user: Fields) -> str:
    return user.id("nickname") or user.id("name") or user.required_id("id")


def _speaker(author: Fields, speakers: SpeakerNames) -> str | None:
    if not author.raw:
        return None
    name, account = _name(author), author.id("id")
    if account == _DELETED_ACCOUNTS:
        return "[deleted]"
    return speakers.distinct(account or name, name, author.id("name"))


FORMAT = Format("discord", recognises, read, part_mark=_PART_MARK)
