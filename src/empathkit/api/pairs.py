"""Options that are given as OURS=THEIRS."""

from empathkit.errors import EmpathkitError


def pairs(option: str, given: list[str], example: str) -> dict[str, str]:
    pairs = {}
    for each in given:
        ours, sign, theirs = each.partition("=")
        if not (ours and sign) or ours.strip().lower() in pairs:
            raise EmpathkitError(f"{option} {each}: give each name once, as in {option} {example}.")
        pairs[ours.strip().lower()] = theirs
    return pairs
