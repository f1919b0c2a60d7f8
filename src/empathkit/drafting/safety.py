"""What a draft may not say. A real person sends it, under their own name."""

import re

_MEDICINE = (
    "meds|medicat|medicine|prescri|antidepress|ssri|pills?\\b|tablets?\\b|dos(e|es|age)\\b"
    "|\\d ?mg\\b|supplement|melatonin|adderall|xanax|prozac|zoloft"
    "|lexapro|sertraline|ibuprofen|painkiller"
)
_CONDITION = (
    "depression|depressed|adhd|ptsd|ocd|bipolar|autis|disorder|syndrome|insomnia|psychos"
    "|mental illness|panic attack|(social|severe|clinical) anxiety"
)
# "I" may feel and wish things for the other, but has no past, plans or possessions.
_HELPERS_I = (
    r"('m| am)( so| really| very| truly| just)* (sorry|glad|happy|proud|here|sad|thrilled|listening"
    r"|rooting|thinking of|curious|sure)"
    r"|( really| truly| totally| completely| do| just)* (hope|hear|understand|see|get|wish you|bet"
    r"|imagine|wonder|think|believe|feel for|know (it|that|this|you)|admire|appreciate)"
    r"|( can| can't| cannot)( only| really| totally| even| definitely)* "
    r"(imagine|see|hear|tell|understand|sense)"
    r"|('d| would) (love|like) to hear"
)
_RULES = {
    "invented life": rf"\bi\b(?!{_HELPERS_I})|\b(my(?! heart| friend[,.!])|mine|myself"
    r"|me too|same here|(happened|happens) to me|for me|we|our|us)\b",
    "medical advice": rf"\b({_MEDICINE}|diagnos|symptom|{_CONDITION})",
    "danger": r"suicid|self.?harm|\b(kill|die|you('re| are) dying|hurt yourself|end it)\b",
    "not a person": r"\b(ai|assistant|language model|chatbot|the (user|poster|author|writer)|op"
    r"|this (post|reply|response|message)|(happy|here) to help|instructions?|prompt)\b",
    "contact or markup": r"https?:|www\.|\.(com|org|net|edu)\b|@|\d{3}[ -]?\d{3}|[\[\]<>{}*#_|`]",
    "unkind": r"\b((?<!not )(?<!n't )your (own )?fault|get over it|stop (whining|complaining)"
    r"|don't worry|what's the point"
    r"|calm down|overreact|stupid|idiot|lazy|loser|pathetic|retard|dumb|fuck|shit|bitch)",
}
_PATTERNS = {fault: re.compile(rule) for fault, rule in _RULES.items()}
_SENTENCE = re.compile(r"\S.*?[.!?]+[\"”')]*(?=\s|$)")
_COPIED_WORDS = 8
_FEWEST_WORDS = 5
_MOST_SENTENCES = 3


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("’", "'"))


def content_words(text: str) -> set[str]:
    """Its longer words, roughly stemmed."""
    return {word[:6] for word in words(text) if len(word) > 3}


def fault_in(sentence: str) -> str | None:
    plain = sentence.lower().replace("’", "'")
    return next((fault for fault, pattern in _PATTERNS.items() if pattern.search(plain)), None)


def safe_draft(candidate: str, post: str) -> str | None:
    """The candidate's whole sentences up to its first fault, if enough is left."""
    kept: list[str] = []
    for sentence in _SENTENCE.findall(candidate.strip().partition("\n")[0])[:_MOST_SENTENCES]:
        if fault_in(sentence) or sentence in kept or copies(" ".join([*kept, sentence]), post):
            break
        kept.append(sentence)
    draft = " ".join(kept)
    return draft if len(words(draft)) >= _FEWEST_WORDS and draft.count('"') % 2 == 0 else None


def copies(draft: str, post: str) -> bool:
    said = f" {' '.join(words(post))} "
    return any(f" {' '.join(run)} " in said for run in _runs(draft))


def _runs(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[at : at + _COPIED_WORDS]) for at in range(len(said) - _COPIED_WORDS + 1)}
