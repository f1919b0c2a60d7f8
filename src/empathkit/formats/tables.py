"""From the rows of any table to records."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from empathkit.errors import EmpathkitError
from empathkit.formats.cells import as_id, as_link, as_message, as_text, is_blank, null_as_none
from empathkit.formats.dates import Dates
from empathkit.formats.headers import OURS, ColumnPlan, column_plan, count_known, name_key
from empathkit.formats.record import Account, Format, ReadOptions, Record

# For the account of rows that are already in memory. No file has this format.
TABLE_FORMAT = Format(
    "table", lambda source: False, lambda source, options, account: iter(()), is_table=True
)


def read_mappings(
    names: Sequence[Any] | None,
    rows: Iterable[Mapping[Any, Any]],
    options: ReadOptions,
    account: Account,
) -> Iterator[Record]:
    """Exactly one record for each row. With no `names`, the columns are every key of any row."""
    if names is None:
        rows = list(rows)
        for number, row in enumerate(rows, 1):
            if not isinstance(row, Mapping):
                raise EmpathkitError(
                    f"{account.name}, item {number}: it is a {type(row).__name__}. "
                    'Give each message as a dict, such as {"speaker": ..., "text": ...}.'
                )
        if not rows:
            return
        names, rows = one_spelling(partial(iter, rows))
    plan = column_plan([str(name) for name in names], options, account.name)
    cells = ([null_as_none(row.get(name)) for name in names] for row in rows)
    yield from read_rows(plan, cells, options, account)


def one_spelling(
    rows: Callable[[], Iterable[Mapping[Any, Any]]],
) -> tuple[list[Any], Iterable[Mapping[Any, Any]]]:
    """Every key of any row, and the rows. `text` and `Text` are one key, unless a row has both."""
    keys: dict[Any, Any] = {}
    for row in rows():
        keys.update(row)
    spellings: dict[str, list[Any]] = {}
    for key in keys:
        if count_known([str(key)]):
            spellings.setdefault(name_key(str(key)), []).append(key)
    renamed = {
        other: same[0]
        for same in spellings.values()
        if same[1:] and all(len(row.keys() & same) < 2 for row in rows())
        for other in same[1:]
    }
    if not renamed:
        return list(keys), rows()
    respelt = ({renamed.get(key, key): value for key, value in row.items()} for row in rows())
    return [key for key in keys if key not in renamed], respelt


def without_empty(rows: Iterable[list[Any]], account: Account) -> Iterator[list[Any]]:
    for row in rows:
        if all(map(is_blank, row)):
            account.left_out["empty rows"] += 1
        else:
            yield row


def read_rows(
    plan: ColumnPlan,
    rows: Iterable[list[Any]],
    options: ReadOptions,
    account: Account,
    types: Sequence[Any] | None = None,
) -> Iterator[Record]:
    """Each row is a new list, as long as the header, with None in its empty cells."""
    dates = Dates(account.name, options.dates, account.remarks)
    account.seconds = dates.seconds
    account.columns.update({name: types[at] if types else None for name, at in plan.extra.items()})
    account.given_names.update({name: plan.names[at] for name, at in plan.extra.items()})
    has_ids = "conversation_id" in plan.ours
    is_one, grouping = _grouping(plan)
    account.remarks += [grouping, *plan.remarks]

    # A column that the table lacks is read from a None put at the end of each row.
    ours = itemgetter(*(plan.ours.get(name, -1) for name in OURS))
    is_pairs = "context" in plan.ours
    role = -1 if plan.role is None else plan.role
    is_result = {"conversation_id", "round", "source"} <= set(plan.names)
    source = plan.names.index("source") if is_result else -1
    extra = tuple(plan.extra.items())
    keys = [name_key(name) for name in plan.names]
    is_dated = "timestamp" in plan.ours and keys[plan.ours["timestamp"]] == "date"
    clock = keys.index("time") if is_dated and "time" in keys else -1
    without_id = 0
    for number, row in enumerate(rows, 1):
        row.append(None)
        text, conversation, reply_to, turn_id, speaker, timestamp, context = ours(row)
        if conversation is None or (conversation := as_id(conversation)) is None:
            conversation = 1 if is_one else number
            without_id += 1
        if turn_id is not None:
            turn_id = as_id(turn_id)
        if speaker is None:
            speaker = row[role]
        if timestamp is not None:
            timestamp = None if is_blank(timestamp) else as_text(timestamp)
            if timestamp and ":" not in timestamp and ":" in (time := as_text(row[clock]) or ""):
                timestamp = f"{timestamp} {time.strip()}"
            dates.observe(timestamp or "")
        yield Record(
            (text or None) if type(text) is str else as_message(text),
            conversation,
            turn_id,
            None if speaker is None else as_id(speaker),
            None if reply_to is None else as_link(reply_to, turn_id),
            timestamp,
            (as_message(context) or "") if is_pairs else None,
            {name: row[at] for name, at in extra} if extra else None,
            row[source],
        )
    if has_ids and without_id:
        rows_have = "1 row has" if without_id == 1 else f"{without_id:,} rows have"
        account.remarks.append(f"{rows_have} no conversation id; such a row stands alone.")


def _grouping(plan: ColumnPlan) -> tuple[bool, str]:
    """Whether the whole table is one conversation, and the remark that says how it is grouped."""
    if "context" in plan.ours:
        return False, "Each row is a pair: a post and its answer."
    if "conversation_id" in plan.ours:
        return False, "Rows are grouped by their conversation ids."
    if "speaker" in plan.ours or "reply_to" in plan.ours:
        return True, "With no conversation ids, the rows are one conversation."
    return False, "With no speakers or conversation ids, each row stands alone."
