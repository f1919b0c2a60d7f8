"""The paper's tables and figures as Markdown, from whichever runs have their figures."""

from collections.abc import Iterable, Iterator
from itertools import compress, pairwise, takewhile
from typing import Any

from recording import shown, table
from sdmped_runs import PROMPTS, SETS, figure_6

from empathkit.evaluation.generation import DISTINCT_ORDERS, Tallies
from empathkit.evaluation.thread_intervals import difference, distinct, estimate, relative_margin

Records = dict[str, dict[str, Any]]

TITLES = {
    "stock": "Stock reply",
    "nearest": "Nearest training reply",
    "recosa": "MReCoSa",
    "multitrans": "Multi-Trans",
    "moel": "MoEL",
    "empdg": "EmpDG",
    "caire": "CAiRE",
    "randomprompt": "Random prompt",
    "graphbased": "Graph-Based",
    "twostep": "Two-Step Graph",
    "nosensibility": "SDMPED without sensibility",
    "sdmped": "SDMPED",
    "sdmped-given": "SDMPED, given the real reply's level",
    "randomprompt-long": "Random prompt, on every reply",
    "sdmped-long": "SDMPED, on every reply",
    "stranger": "A real reply from another thread",
    "peer": "Another real reply in the thread",
}
LADDER = ("randomprompt", "graphbased", "twostep", "nosensibility", "sdmped")
# ROUGE-L and average BLEU on MPED. Its Table 3 has 13.17 where its Table 2 has 13.47.
PAPER = {
    "recosa": {"M": (10.31, 2.58), "S": (10.74, 3.90)},
    "multitrans": {"M": (6.59, 3.86), "S": (8.10, 4.22)},
    "moel": {"M": (6.83, 2.99), "S": (8.44, 3.13)},
    "empdg": {"M": (10.86, 4.26), "S": (11.53, 4.52)},
    "caire": {"M": (11.58, 4.85), "S": (12.48, 5.49)},
    "randomprompt": {"M": (11.36, 4.68), "S": (12.04, 5.41)},
    "graphbased": {"M": (11.23, 4.67), "S": (11.68, 4.84)},
    "twostep": {"M": (11.54, 4.87), "S": (12.39, 5.69)},
    "nosensibility": {"M": (12.06, 5.57), "S": (13.47, 5.88)},
    "sdmped": {"M": (12.87, 6.35), "S": (14.16, 7.37)},
}
OVERLAP = {"rouge_l": "ROUGE-L", "average_bleu": "Average BLEU"}
FURTHER = {
    "perplexity": "Perplexity",
    "next_emotion": "Next emotion, %",
    "felt_emotion": "Addressee's emotion, %",
    "length": "Length",
}
SPEAKERS = {"4": (0, 4), "5": (5, 5), "6-7": (6, 7), "8-11": (8, 11), "12 or more": (12, 10**9)}
PREFACE = """\
# The SDMPED paper, rebuilt

Brackets hold 95% intervals from resampling threads; margins are paired. They leave out the luck
of one training seed. The paper's figures are of other data, so only its margins can be compared.
Perplexities of MReCoSa, Multi-Trans, MoEL and EmpDG are per word of a small vocabulary, and cannot
be compared with the others'. The emotion labels and `support` are a model's.
"""


def tables(records: Records) -> str:
    parts = [PREFACE]
    for letter in SETS:
        own = {
            name: records[f"{name}-{letter}"] for name in TITLES if f"{name}-{letter}" in records
        }
        parts += of_one_set(own, letter)
    return "\n".join(filter(None, [*parts, *prompts(records)]))


def of_one_set(records: Records, letter: str) -> Iterator[str]:
    found = {name: record["tallies"] for name, record in records.items()}

    def measures(title: str, names: Iterable[str]) -> str:
        rows = [
            [
                TITLES[name],
                ", ".join(f"{x:.2f}" for x in PAPER[name][letter]) if name in PAPER else "",
                *(cell(found[name], measure) for measure in OVERLAP | FURTHER),
                *(shown(distinct(found[name], order)) for order in DISTINCT_ORDERS),
                str(records[name].get("steps", "")),
            ]
            for name in names
            if name in found
        ]
        columns = [*(OVERLAP | FURTHER).values(), *(f"Distinct-{n}, %" for n in DISTINCT_ORDERS)]
        return table(f"{title}, {letter} set", ["System", "Paper", *columns, "Steps"], rows)

    def margins(title: str, pairs: Iterable[tuple[str, str]]) -> str:
        rows = [
            [TITLES[name], TITLES[below], *margin_cells(found, name, below, letter)]
            for below, name in pairs
            if name in found and below in found
        ]
        columns = ["System", "Over", "Paper", *OVERLAP.values(), "Perplexity"]
        return table(f"{title}, {letter} set, in percent", columns, rows)

    others = list(takewhile(lambda name: name != "sdmped", TITLES))
    yield measures("Tables 2 and 3", [*others, "sdmped"])
    yield margins("Table 2's margins", [(name, "sdmped") for name in others])
    yield margins("Table 3's steps", pairwise(LADDER))
    yield measures("Given sensibility, an oracle", ["sdmped-given"])
    yield margins("The oracle's margins", [(n, "sdmped-given") for n in ("randomprompt", "sdmped")])
    yield measures("Longer training", ["randomprompt-long", "sdmped-long"])
    yield margins("Longer training's margins", [("randomprompt-long", "sdmped-long")])
    yield mean_prompts(found, letter)
    yield measures("What the measures give people", ["stranger", "peer"])
    yield margins("What knowing the thread is worth", [("stranger", "peer")])
    if "sdmped-given" in records:
        yield levels(records["sdmped-given"]["levels"], letter)
    if "sdmped" in records:
        yield speakers(records["sdmped"], letter)


def margin_cells(found: dict[str, Tallies], name: str, below: str, letter: str) -> list[str]:
    papers = zip(*(PAPER.get(each, {}).get(letter, ()) for each in (name, below)), strict=False)
    same_tokens = below in (*LADDER, "caire", "randomprompt-long")
    return [
        ", ".join(f"{100 * (one / other - 1):+.0f}" for one, other in papers),
        *(shown(relative_margin(found[name], found[below], each), "+.1f") for each in OVERLAP),
        shown(relative_margin(found[name], found[below], "perplexity"), "+.1f")
        if same_tokens
        else "",
    ]


def mean_prompts(found: dict[str, Tallies], letter: str) -> str:
    rows = [
        [TITLES[name], shown(relative_margin(alike, own, "perplexity"), "+.2f")]
        for name, own in found.items()
        if "alike_loss" in own
        for alike in [own | {"loss": own["alike_loss"]}]
    ]
    title = f"With the mean of its prompts in place of each dialogue's own, {letter} set"
    return table(title, ["System", "Change in perplexity, %"], rows)


def levels(found: dict[str, Tallies], letter: str) -> str:
    rows = [
        [
            level,
            cell(own, "support"),
            "" if level == "weak" else shown(difference(own, found["weak"], "support"), "+.2f"),
            cell(own, "length"),
        ]
        for level, own in found.items()
    ]
    columns = ["Level given", "`support`", "Over weak", "Length"]
    return table(f"Table 4: the same turns answered at each level, {letter} set", columns, rows)


def speakers(record: dict[str, Any], letter: str) -> str:
    rows = []
    for title, (fewest, most) in SPEAKERS.items():
        if any(kept := [fewest <= count <= most for count in record["speakers"]]):
            own = {name: list(compress(each, kept)) for name, each in record["tallies"].items()}
            words, people = (sum(compress(record[name], kept)) for name in ("words", "speakers"))
            measured = cell(own, "bleu_1"), cell(own, "rouge_l")
            rows.append([title, str(sum(kept)), *measured, f"{words / people:.0f}"])
    columns = ["Speakers", "Threads", "BLEU-1", "ROUGE-L", "Words a speaker"]
    return table(f"Figure 5: SDMPED by the number of speakers, {letter} set", columns, rows)


def prompts(records: Records) -> Iterator[str]:
    points = {
        point: records[name]["tallies"]
        for point in PROMPTS
        if (name := figure_6(*point).name) in records
    }
    usual, measures = points.get(PROMPTS[0]), OVERLAP | {"perplexity": "Perplexity"}
    rows = [
        [
            *map(str, point),
            *(cell(own, measure) for measure in measures),
            *(
                shown(relative_margin(own, usual, each), "+.1f") if usual and own != usual else ""
                for each in measures
            ),
        ]
        for point, own in points.items()
    ]
    margins = [f"{title}, % over SDMPED" for title in measures.values()]
    columns = ["Emotions", "Prompt before", "Tokens", *measures.values(), *margins]
    yield table("Figure 6: SDMPED's prompt and emotions, S set", columns, rows)


def cell(tallies: Tallies, measure: str) -> str:
    try:
        return shown(estimate(tallies, measure))
    except KeyError:  # the system has no such output
        return ""
