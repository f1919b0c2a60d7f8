"""The scorer's tokenizer: the base encoder's, with a token for each emoji.

Emoji as tokens keep the offsets of evidence true, which rewriting them as words would not.
"""

import tomllib
import unicodedata
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, normalizers
from transformers import PreTrainedModel

EMOJI_BY_EMOTION: dict[str, dict[str, str]] = tomllib.loads(
    Path(__file__).with_name("emoji.toml").read_text(encoding="utf-8")
)
# Those of Unicode 14, so that every Python builds the same tokenizer.
_BLOCKS = (
    (0x2600, 0x27C0), (0x1F300, 0x1F3FB), (0x1F400, 0x1F6D8), (0x1F6DD, 0x1F6ED),
    (0x1F6F0, 0x1F6FD), (0x1F90C, 0x1FA00), (0x1FA70, 0x1FA75), (0x1FA78, 0x1FA7D),
    (0x1FA80, 0x1FA87), (0x1FA90, 0x1FAAD), (0x1FAB0, 0x1FABB), (0x1FAC0, 0x1FAC6),
    (0x1FAD0, 0x1FADA), (0x1FAE0, 0x1FAE8), (0x1FAF0, 0x1FAF7),
)  # fmt: skip
_FILLER = {"face", "with", "and", "sign", "symbol", "black", "white", "heavy", "of"}


def extend_vocabulary(tokenizer: Tokenizer, base: PreTrainedModel) -> None:
    """Add the emoji to both, each starting from the vectors of the words that describe it."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tidy = [
        normalizers.Replace(Regex(r"https?://\S+"), "link"),
        normalizers.Replace(Regex("[\U0001f3fb-\U0001f3ff\ufe0f]"), ""),  # skin tones
        normalizers.NFKC(),
        normalizers.Replace(Regex("[‘’`]"), "'"),
        normalizers.Replace(Regex("[“”]"), '"'),
    ]
    tokenizer.normalizer = normalizers.Sequence([*tidy, *filter(None, [tokenizer.normalizer])])

    words = {
        chr(point): " ".join(word for word in name.lower().split() if word not in _FILLER) or name
        for start, end in _BLOCKS
        for point in range(start, end)
        if (name := unicodedata.name(chr(point)))
    }
    for group in EMOJI_BY_EMOTION.values():
        words |= {emoji: word for word, emojis in group.items() for emoji in emojis}
    pieces = tokenizer.encode_batch(list(words.values()), add_special_tokens=False)
    tokenizer.add_tokens(list(words))
    vectors = base.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False).weight
    with torch.no_grad():
        for emoji, piece in zip(words, pieces, strict=True):
            vectors[tokenizer.token_to_id(emoji)] = vectors[piece.ids].sum(0) / len(piece) ** 0.5
