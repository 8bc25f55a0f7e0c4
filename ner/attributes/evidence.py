"""How likely each clause is to hold a value, judged by all of its words and those of the clauses around it.

A chunker sees a few words at a time. This gives it the drift of the whole passage, as two more columns.
"""

from collections.abc import Sequence

import numpy as np

from ner.attributes.piece import Piece
from ner.compiled import Floats, Ints, kernel
from ner.compiled.lanes import LANES, add, load, score_rows, store
from ner.model.scorer import Scorer
from ner.model.weights import Weights
from ner.text.columns import Table

SCOPES = ((0, 1), (-1, 0), (1, 2), (-4, 5))  # Each is a range of clauses, counted from the one judged.
_LEVELS = np.array([-5, -4, -3, -2.25, -1.5, -0.75, 0, 0.75, 1.5])  # Log odds.
_GAPS = np.array([0.001, 0.7, 1.5, 3])


def evidence_templates(classes: Sequence[str]) -> list[str]:
    return ["lower[0]", "lower[0]&lower[1]", "pos[0]", *(f"{column}[0]" for column in classes)]


def scopes(piece: Piece) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For each scope and clause: the first and last clause (exclusive) in it, and what their words weigh."""
    bounds = piece.clause_bounds
    texts = bounds.searchsorted(piece.text_bounds)
    lowest, highest = np.repeat(texts[:-1], np.diff(texts)), np.repeat(texts[1:], np.diff(texts))
    own = np.arange(len(bounds) - 1)
    found = []
    for before, after in SCOPES:
        first, last = (np.minimum(np.maximum(own + step, lowest), highest) for step in (before, after))
        share = 1.0 if (before, after) == (0, 1) else 0.5
        found.append((first, last, share / np.sqrt(bounds[last] - bounds[first] + 4)))
    return found


class Evidence:
    """`weights` has a label for each scope of each attribute. Its start row holds the intercepts."""

    def __init__(self, weights: Weights) -> None:
        self._scorer = Scorer(weights)
        self._intercepts = weights.transitions[-1, :: len(SCOPES)]
        self._tables = evidence_tables(len(self._intercepts))

    def log_odds(self, piece: Piece) -> np.ndarray:
        """[attribute, clause]"""
        scores = self._scorer.scores(piece.sequences)
        sums = score_rows(len(piece.clause_bounds) - 1, scores.shape[1])
        _sum_clauses(scores, piece.clause_bounds, sums)
        odds = np.repeat(self._intercepts[:, None].astype(float), len(sums), axis=1)
        for scope, (firsts, lasts, shares) in enumerate(scopes(piece)):
            _add_scope(sums, scope, firsts, lasts, shares, odds)
        return odds

    def add_columns(self, piece: Piece) -> None:
        add_evidence(piece, self._tables, self.log_odds(piece))


def evidence_tables(count: int) -> list[Table]:
    """A clause's level of evidence, and its standing: how far below its text's best, and on which side."""
    rows = [
        (level, gap, later)
        for level in range(len(_LEVELS) + 1)
        for gap in range(len(_GAPS) + 1)
        for later in "01"
    ]
    levels, standings = [str(row[0]) for row in rows], [f"{gap} {later}" for _, gap, later in rows]
    return [Table.of({f"evidence{each}": levels, f"standing{each}": standings}) for each in range(count)]


def add_evidence(piece: Piece, tables: list[Table], log_odds: np.ndarray) -> None:
    texts = piece.clause_bounds.searchsorted(piece.text_bounds)
    for table, odds in zip(tables, log_odds, strict=True):
        piece.sequences.ids[table] = np.empty(piece.size, np.int32)
        _grade(odds, texts, piece.clause_bounds, piece.sequences.ids[table])


@kernel
def _sum_clauses(scores: Floats, bounds: Ints, sums: Floats) -> None:
    for clause in range(len(sums)):
        for lane in range(0, scores.shape[1], LANES):
            for token in range(bounds[clause], bounds[clause + 1]):
                store(sums, clause, lane, add(load(sums, clause, lane), load(scores, token, lane)))


@kernel
def _add_scope(
    sums: Floats, scope: int, firsts: np.ndarray, lasts: np.ndarray, shares: np.ndarray, odds: np.ndarray
) -> None:
    for clause in range(len(sums)):
        for other in range(firsts[clause], lasts[clause]):
            for attribute in range(len(odds)):
                odds[attribute, clause] += shares[clause] * sums[other, attribute * len(SCOPES) + scope]


@kernel
def _grade(odds: np.ndarray, texts: np.ndarray, bounds: Ints, ids: Ints) -> None:
    for text in range(len(texts) - 1):
        best = texts[text] + odds[texts[text] : texts[text + 1]].argmax()
        for clause in range(texts[text], texts[text + 1]):
            level = gap = 0
            for step in _LEVELS:
                level += odds[clause] > step
            for step in _GAPS:
                gap += odds[best] - odds[clause] > step
            ids[bounds[clause] : bounds[clause + 1]] = (
                1 + 2 * (level * (len(_GAPS) + 1) + gap) + (clause > best)
            )
