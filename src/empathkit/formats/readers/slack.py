"""A Slack export, or one channel's folder or one day's file from it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from empathkit.formats.channels import ChannelSplitter
from empathkit.formats.json_fields import Fields, json_fields
from empathkit.formats.json_files import first_object
from empathkit.formats.markup import slack_text
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source
from empathkit.formats.speaker_names import SpeakerNames

_USER_LISTS = ("users.json", "org_users.json")
_CHANNEL_LISTS = ("channels.json", "groups.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_TS = re.compile(r"\d{9,11}\.\d{1,6}")
_SPEECH = (None, "thread_broadcast", "me_message", "file_share", "bot_message", "tombstone")
_LEFT_OUT = {
    **dict.fromkeys(
        ("channel_join", "group_join", "channel_leave", "group_leave"), "joins and leaves"
    ),
    **dict.fromkeys(("message_changed", "message_deleted"), "edit records"),
    "reply_broadcast": "repeated messages",
}


def recognises(source: Source) -> bool:
    if not source.path.is_dir():
        return _holds_messages(source)
    if _lists(source, _USER_LISTS + _CHANNEL_LISTS):
        return next(_channels(source), None) is not None
    return bool(_days(source))


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    if source.path.is_dir():
        export = _parent(source) if _days(source) else source
        channels = _channels(source)
    else:
        folder = _parent(source)
        export = _parent(folder)
        name = folder.path.name if _DAY.fullmatch(source.path.name) else source.path.stem
        channels = iter([(name, [source])])
    names = _Names(export)
    for name, days in channels:
        yield from _Channel(name or "channel", names, options, account).records(days)


def _holds_messages(file: Source) -> bool:
    first = first_object(file) or {}
    if not _TS.fullmatch(ts if isinstance(ts := first.get("ts"), str) else ""):
        return False
    return first.get("type") == "message" or "subtype" in first or {"user", "text"} <= first.keys()


def _days(folder: Source) -> list[Source]:
    """Empty unless the folder is a channel's."""
    days = [child for child in folder.children() if _DAY.fullmatch(child.path.name)]
    return days if any(map(_holds_messages, days)) else []


def _channels(folder: Source) -> Iterator[tuple[str, list[Source]]]:
    if days := _days(folder):
        yield _absolute(folder).path.name, days
        return
    for child in folder.children():
        if child.path.is_dir():
            yield from _channels(child)


def _lists(folder: Source, names: tuple[str, ...]) -> list[Source]:
    return [file for file in map(folder.child, names) if file.path.is_file()]


def _absolute(source: Source) -> Source:
    return Source(source.name, source.path.resolve()) if isinstance(source.path, Path) else source


def _parent(source: Source) -> Source:
    path: Any = _absolute(source).path
    is_top_of_zip = not isinstance(path, Path) and not path.at
    return source if is_top_of_zip else Source(f"{source.name}/..", path.parent)


class _Names:
    """People and channels by id: from the export's lists, else from the messages themselves."""

    def __init__(self, export: Source) -> None:
        self.by_id: dict[str, str] = {}
        self._speakers = SpeakerNames()
        for file in _lists(export, _USER_LISTS):
            for user in json_fields(file):
                self._learn(user.required_id("id"), user.object("profile"), user)
        for file in _lists(export, _CHANNEL_LISTS):
            for channel in json_fields(file):
                if (key := channel.id("id")) and (name := channel.id("name")):
                    self.by_id[key] = name

    def speaker(self, message: Fields) -> str | None:
        if (user := message.id("user")) is None:
            bot = message.id("bot_id")
            name = message.id("username") or message.object("bot_profile").id("name") or bot
            return name and self._speakers.distinct(bot or name, name)
        if user not in self.by_id:
            profile = message.object("user_profile")
            self._learn(user, profile, profile if profile.raw else message.object("bot_profile"))
        return self.by_id[user]

    def _learn(self, key: str, profile: Fields, user: Fields) -> None:
        handle = user.id("name")
        name = profile.id("display_name") or profile.id("real_name") or user.id("real_name")
        self.by_id[key] = self._speakers.distinct(key, name or handle or key, handle)


class _Channel:
    def __init__(self, name: str, names: _Names, options: ReadOptions, account: Account) -> None:
        self._name, self._names, self._account = name, names, account
        self._splitter = ChannelSplitter(name, options.gap)
        self._openers: dict[str, str | None] = {}  # by thread
        self._broadcasts: set[str] = set()

    def records(self, days: list[Source]) -> Iterator[Record]:
        for day in days:
            # A day's file is not always in order.
            for record in sorted(self._day(day), key=lambda record: record.timestamp or ""):
                yield record if record.conversation_id else self._splitter.place(record)

    def _day(self, day: Source) -> Iterator[Record]:
        seen: set[str] = set()
        for message in json_fields(day):
            subtype = message.text("subtype")
            if subtype == "file_comment":  # its own text is a notice that quotes the comment
                comment = message.object("comment").raw
                said = {"user": comment.get("user"), "text": comment.get("comment")}
                message, subtype = Fields(day, message.place, message.raw | said), None
            if subtype not in _SPEECH:
                self._account.left_out[_LEFT_OUT.get(subtype or "", "system messages")] += 1
            elif (ts := message.required_id("ts")) in seen or ts in self._broadcasts:
                self._account.left_out["repeated messages"] += 1
            else:
                (self._broadcasts if subtype == "thread_broadcast" else seen).add(ts)
                yield self._record(message, ts, subtype)

    def _record(self, message: Fields, ts: str, subtype: str | None) -> Record:
        """One outside any thread is given no conversation yet."""
        text: str | None = "[deleted]"
        speaker = text
        if subtype != "tombstone":
            speaker = self._names.speaker(message)
            text = slack_text(message.text("text") or "", self._names.by_id)
        thread, user, parent = message.id("thread_ts"), message.id("user"), None
        if thread == ts:
            self._openers[ts] = user
        elif thread is not None:
            opener = self._openers.get(thread) or message.id("parent_user_id")
            # Unlinked, an opener's follow-up answers whoever else spoke last.
            parent = None if user is not None and user == opener else thread
        conversation = f"{self._name}/{thread}" if thread else ""
        return Record(text, conversation, ts, speaker, parent, message.time("ts"))


FORMAT = Format("slack", recognises, read)
