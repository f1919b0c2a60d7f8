"""The TextCNNs' vocabulary, and the vectors that its words start from."""

from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from torch import Tensor

from empathkit.errors import EmpathkitError
from empathkit.training.sets.files import existing

_FEWEST_USES = 4  # which also keeps out words that could point to one person


def make_vocabulary(texts: Iterable[str], size: int) -> Tokenizer:
    vocabulary = Tokenizer(models.WordLevel(unk_token="<unknown>"))
    vocabulary.normalizer = normalizers.Sequence(
        [normalizers.Replace("’", "'"), normalizers.BertNormalizer()]
    )
    vocabulary.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordLevelTrainer(
        vocab_size=size,
        min_frequency=_FEWEST_USES,
        special_tokens=["<padding>", "<unknown>"],
        show_progress=False,
    )
    vocabulary.train_from_iterator(texts, trainer)
    return vocabulary


def glove_vectors(vocabulary: Tokenizer, path: Path) -> Tensor:
    """A word that the file lacks starts at zero."""
    numbers = vocabulary.get_vocab()
    try:
        with existing(path).open(encoding="utf-8") as file:
            width = len(next(file).split()) - 1
            file.seek(0)
            vectors = torch.zeros(len(numbers), width)
            # Some of GloVe's words hold spaces, so a line is split from its end.
            for word, *values in (line.rstrip().rsplit(" ", width) for line in file):
                if word in numbers:
                    vectors[numbers[word]] = torch.tensor(list(map(float, values)))
    except StopIteration, ValueError, RuntimeError:
        raise EmpathkitError(
            f"{path}: it is not a GloVe text file, with a word and its numbers on each line."
        ) from None
    return vectors


def model_vectors(vocabulary: Tokenizer, tokenizer: Tokenizer, table: Tensor) -> Tensor:
    """Each word as the mean of its tokens' vectors in a pretrained model."""
    words = map(vocabulary.id_to_token, range(vocabulary.get_vocab_size()))
    pieces = (tokenizer.encode(f" {word}", add_special_tokens=False).ids for word in words)
    return torch.stack([table[ids].float().mean(dim=0) for ids in pieces])


def narrowed(vectors: Tensor, width: int) -> Tensor:
    """Their main components, at a common scale. Padding is zero."""
    centred = vectors - vectors.mean(dim=0)
    components = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
    components[0] = 0
    return components / components.std()
