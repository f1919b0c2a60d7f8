"""Tells the user what became of every record."""

from collections import Counter
from collections.abc import Iterator, Sequence

from empathkit.formats.record import Account

_MOST_LISTED = 10


def describe(
    accounts: Sequence[Account], skipped: Sequence[str], conversations: int
) -> Iterator[tuple[str, bool]]:
    """Lines to show, each with whether it is a warning. Many inputs are summed up together."""
    if len(accounts) <= _MOST_LISTED:
        for account in accounts:
            yield _tally(f"{account.name} ({account.format.name})", [account]), False
            yield from ((f"  {remark}", _warns(remark)) for remark in account.remarks)
    else:
        yield _tally(f"{len(accounts):,} inputs", accounts), False
        remarked: dict[str, list[str]] = {}
        for account in accounts:
            for remark in account.remarks:
                remarked.setdefault(remark, []).append(account.name)
        yield from (
            (f"  {_some(names)}: {remark}", _warns(remark)) for remark, names in remarked.items()
        )
    if skipped:
        yield f"Not read, as no conversation was recognised in them: {_some(skipped)}", True
    turns = sum(account.turns for account in accounts)
    yield f"{counted(turns, 'turn')} in {counted(conversations, 'conversation')}.", False


def _warns(remark: str) -> bool:
    return "partial" in remark.lower()


def _tally(name: str, accounts: Sequence[Account]) -> str:
    left_out = sum((account.left_out for account in accounts), Counter[str]())
    read = sum(account.turns for account in accounts) + left_out.total()
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in left_out.most_common())
    left = f"{left_out.total():,} left out ({reasons})" if left_out else "none left out"
    return f"{name}: {counted(read, 'record')} read, {left}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
