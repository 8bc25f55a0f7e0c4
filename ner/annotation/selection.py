"""Choose the sentences that a model would learn most from."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ner.bundle import Bundle
from ner.compiled.hashing import hash_strings
from ner.errors import TroubletagError
from ner.model.templates import columns_read
from ner.model.uncertainty import MEASURES, Uncertainty, totals
from ner.model.weights import last_crf
from ner.pipeline import PIECE_TOKENS, Pipeline
from ner.text.columns import Sequences
from ner.text.split import split
from ner.training.examples import texts_as_sentences

OURS = "ours"

LONGEST_PROSE = 60  # Tokens.
NEAR_DUPLICATE = 0.7  # The share of two sentences' words that both have.

_WORDS = 1 << 22  # Words are told apart by this many hash values.
_SHORT = 8  # Tokens. A shorter sentence may be mostly a version or a command, and still no dump.
_OVERHEAD = 10  # What it costs to turn to a sentence at all, in tokens read.
_COMMON_POWER = 0.25  # Damps how much a word gains from being doubtful all over the pool.
_LEARNED = 0.5  # What is left of a word's worth for each nat of it that a chosen sentence will explain.


class Survey(NamedTuple):
    """Sentence `i` is tokens `bounds[i] : bounds[i + 1]`."""

    bounds: np.ndarray
    uncertainty: np.ndarray  # By sentence.
    words: np.ndarray  # By token, as are the rest. Letter case and the value of digits are ignored.
    doubts: np.ndarray  # Entropies.
    alphabetic: np.ndarray

    def tokens(self, sentence: int) -> slice:
        return slice(self.bounds[sentence], self.bounds[sentence + 1])


class Selector:
    """Works with a bundle's last CRF. Not for two threads at once."""

    def __init__(self, bundle: Bundle, measure: str = OURS) -> None:
        self._measure = checked_measure(measure)
        weights = last_crf(bundle)
        self._pipeline = Pipeline(bundle, columns_read(weights.templates))
        self._model = Uncertainty(weights)

    def choose(self, sentences: Sequence[str], count: int, known: Sequence[str] = ()) -> dict[int, float]:
        """The indexes of up to `count` sentences, best first, with their priorities.

        None is a terminal dump, or nearly the same as another or as one that is `known`.
        """
        survey = self.survey([*sentences, *known])
        taken = _NearDuplicates(survey)
        for index in range(len(sentences), len(sentences) + len(known)):
            taken.add(index)
        candidates = np.flatnonzero(_is_prose(survey)[: len(sentences)])
        return dict(islice(_best_first(survey, candidates, taken), count))

    def survey(self, sentences: Sequence[str]) -> Survey:
        """Each text counts as one sentence."""
        tokens = texts_as_sentences(split(sentences))
        pieces = tokens.pieces(PIECE_TOKENS)
        surveyed = [self._survey_piece(self._pipeline.columns(piece)) for piece in pieces]
        return Survey(tokens.bounds, *map(np.concatenate, zip(*surveyed, strict=True)))

    def _survey_piece(self, sequences: Sequences) -> tuple[np.ndarray, ...]:
        doubts = self._model.token_entropies(sequences)
        if self._measure == OURS:
            uncertainty = totals(doubts, sequences.bounds) / (np.diff(sequences.bounds) + _OVERHEAD)
        else:  # Margins start at -1, and the others at 0.
            uncertainty = self._model.measure(sequences, self._measure) + (self._measure == "margin")
        words = (_column(sequences, "zeroed") % _WORDS).astype(np.int32)
        return uncertainty, words, doubts, _column(sequences, "nonletter") == hash_strings(["0"])


def checked_measure(name: str) -> str:
    if name not in (OURS, *MEASURES):
        raise TroubletagError(f"there is no measure {name!r}; give one of {', '.join((OURS, *MEASURES))}")
    return name


def _column(sequences: Sequences, name: str) -> np.ndarray:
    table = sequences.table_with(name)
    return table.values[sequences.ids[table], table.columns.index(name)]


def _is_prose(survey: Survey) -> np.ndarray:
    """Terminal output runs long, or is mostly numbers, paths and punctuation."""
    lengths, words = np.diff(survey.bounds), totals(survey.alphabetic, survey.bounds)
    return (words > 0) & (lengths <= LONGEST_PROSE) & ((lengths < _SHORT) | (words >= lengths / 2))


def _best_first(
    survey: Survey, candidates: np.ndarray, taken: "_NearDuplicates"
) -> Iterator[tuple[int, float]]:
    """Priority is uncertainty times resemblance: how much the pool shares the sentence's doubtful words.

    A word counts for less once a chosen sentence will explain it. Priorities only fall, so one is worked out
    again only when it has reached the top.
    """
    worth = (1 + np.bincount(survey.words, survey.doubts)) ** _COMMON_POWER
    scale = survey.uncertainty / totals(survey.doubts, survey.bounds).clip(min=1e-9)
    priorities = scale * totals(survey.doubts * worth[survey.words], survey.bounds)
    heap = list(zip((-priorities[candidates]).tolist(), candidates.tolist(), strict=True))
    heapq.heapify(heap)
    while heap:
        _, index = heapq.heappop(heap)
        words, doubts = survey.words[survey.tokens(index)], survey.doubts[survey.tokens(index)]
        priority = float(scale[index] * (doubts @ worth[words]))
        if heap and priority < -heap[0][0]:
            heapq.heappush(heap, (-priority, index))
        elif not taken.holds(index):
            taken.add(index)
            worth[words] *= _LEARNED**doubts
            yield index, priority


class _NearDuplicates:
    """Two sentences that share most words must share one of their rarest, so only those are indexed."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._uses = survey, np.bincount(survey.words)
        self._by_word: dict[int, list[set[int]]] = defaultdict(list)

    def add(self, sentence: int) -> None:
        words, rarest = self._words(sentence)
        for word in rarest:
            self._by_word[word].append(words)

    def holds(self, sentence: int) -> bool:
        words, rarest = self._words(sentence)
        others = (other for word in rarest for other in self._by_word[word])
        return any(len(words & other) >= NEAR_DUPLICATE * len(words | other) for other in others)

    def _words(self, sentence: int) -> tuple[set[int], list[int]]:
        words = np.unique(self._survey.words[self._survey.tokens(sentence)])
        ranked = words[self._uses[words].argsort(kind="stable")].tolist()
        return set(ranked), ranked[: len(ranked) - math.floor(NEAR_DUPLICATE * len(ranked)) + 1]
