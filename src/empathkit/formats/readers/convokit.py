"""A ConvoKit corpus. Only its utterances are opened: its side files can be pickles."""

from collections.abc import Iterator

from empathkit.formats.json_fields import Fields, iso_time, json_fields
from empathkit.formats.json_files import first_object
from empathkit.formats.record import Account, Format, ReadOptions, Record
from empathkit.formats.source import Source

_FILES = ("utterances.jsonl", "utterances.json")
# A plain table has most of the same keys, so a file under another name needs one of these sets.
_SIGNATURES = ({"reply-to"}, {"user", "root"}, {"speaker", "conversation_id", "reply_to", "meta"})


def recognises(source: Source) -> bool:
    utterances = _utterances(source)
    keys = (first_object(utterances) or {}).keys()
    if not {"id", "text"} <= keys:
        return False
    is_named = utterances.path.name in _FILES and not keys.isdisjoint({"conversation_id", "root"})
    return is_named or any(signature <= keys for signature in _SIGNATURES)


def read(source: Source, options: ReadOptions, account: Account) -> Iterator[Record]:
    roots: dict[str, str] | None = None
    for utterance in json_fields(_utterances(source)):
        turn, parent, conversation = _place(utterance)
        if conversation is None:
            roots = roots or _roots(source)
            conversation = roots[turn]
        yield Record(
            utterance.text("text") or None,
            conversation,
            turn,
            utterance.id("speaker") or utterance.id("user"),
            parent,
            iso_time(utterance.raw.get("timestamp")),  # corpora put anything here
        )


def _place(utterance: Fields) -> tuple[str, str | None, str | None]:
    """Its own id, its parent's and its conversation's."""
    turn = utterance.required_id("id")
    parent = utterance.id("reply-to") or utterance.id("reply_to")
    conversation = utterance.id("conversation_id") or utterance.id("root")
    return turn, None if parent == turn else parent, conversation


def _roots(source: Source) -> dict[str, str]:
    """An utterance that names no conversation is in its parent's, which may come later."""
    roots: dict[str, str] = {}
    parents: dict[str, str] = {}
    for turn, parent, conversation in map(_place, json_fields(_utterances(source))):
        if parent and not conversation:
            parents[turn] = parent
        else:
            roots[turn] = conversation or turn
    for turn in list(parents):
        chain = [turn]
        while chain[-1] in parents:  # each link is followed once, so a loop ends
            chain.append(parents.pop(chain[-1]))
        roots |= dict.fromkeys(chain, roots.get(chain[-1], chain[-1]))
    return roots


def _utterances(source: Source) -> Source:
    files = map(source.child, _FILES) if source.path.is_dir() else ()
    return next((file for file in files if file.path.is_file()), source)


FORMAT = Format("convokit", recognises, read)
