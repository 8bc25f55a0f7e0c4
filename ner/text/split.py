"""Split many texts at once into flat arrays of tokens and sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ner.compiled import Ints
from ner.compiled.hashing import code_points
from ner.text.sentences import scan_sentences
from ner.text.tokens import scan_tokens

# A blank line always ends a sentence, so no text can affect how its neighbour is split.
_SEPARATOR = "\n\n"


class Tokens(NamedTuple):
    joined: str  # All texts, with a separator before, between and after them.
    characters: Ints  # The code points of `joined`.
    text_starts: Ints  # Where each text starts in `joined`.
    starts: Ints  # Where each token starts in `joined`.
    ends: Ints
    bounds: Ints  # Sentence `i` is tokens `bounds[i] : bounds[i + 1]`.

    def slices(self, starts: Ints, ends: Ints) -> list[str]:
        joined = self.joined
        return [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def words(self) -> list[str]:
        return self.slices(self.starts, self.ends)

    def sentences(self) -> list[list[str]]:
        words = self.words()
        return [words[first:last] for first, last in pairwise(self.bounds.tolist())]

    def text_of(self, positions: Ints) -> np.ndarray:
        """The index of the text that holds each of these positions in `joined`."""
        return self.text_starts.searchsorted(positions, "right") - 1

    def pieces(self, size: int) -> Iterator["Tokens"]:
        """Runs of whole sentences, of at most `size` tokens unless one sentence is longer."""
        if len(self.starts) <= size:
            yield self
            return
        sentence = 0
        while sentence < len(self.bounds) - 1:
            first = self.bounds[sentence]
            stop = max(int(self.bounds.searchsorted(first + size, "right")) - 1, sentence + 1)
            last = self.bounds[stop]
            bounds = self.bounds[sentence : stop + 1] - first
            yield self._replace(starts=self.starts[first:last], ends=self.ends[first:last], bounds=bounds)
            sentence = stop


def split(texts: Sequence[str]) -> Tokens:
    joined, text_starts = _join(texts)
    characters = code_points(joined)
    starts, ends = np.empty((2, len(characters)), np.int32)
    count = scan_tokens(characters, starts, ends)
    starts, ends, bounds = starts[:count], ends[:count], np.empty(count + 2, np.int32)
    bounds = bounds[: scan_sentences(characters, starts, ends, bounds)]
    return Tokens(joined, characters, text_starts, starts, ends, bounds)


def presplit(sentences: Sequence[Sequence[str]]) -> Tokens:
    """Take ready-made tokens as they are. Each sentence becomes a text, with spaces between its words."""
    joined, text_starts = _join([" ".join(sentence) for sentence in sentences])
    starts = [
        start
        for first, sentence in zip(text_starts.tolist(), sentences, strict=True)
        for start in list(accumulate((len(word) + 1 for word in sentence), initial=first))[:-1]
    ]
    lengths = [len(word) for sentence in sentences for word in sentence]
    bounds = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    ends = np.add(starts, lengths).astype(np.int32)
    return Tokens(joined, code_points(joined), text_starts, np.array(starts, np.int32), ends, bounds)


def _join(texts: Sequence[str]) -> tuple[str, Ints]:
    gap = len(_SEPARATOR)
    text_starts = np.array(list(accumulate([len(text) + gap for text in texts], initial=gap)), np.int32)
    return _SEPARATOR.join(["", *texts, ""]), text_starts[:-1]
