"""The models that scikit-learn fits: each clause's evidence, and the pairwise SVM."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ner.attributes.chunkers import side_by_side
from ner.attributes.evidence import SCOPES, add_evidence, evidence_tables, evidence_templates, scopes
from ner.attributes.pairwise import DECISIONS, PAIRS
from ner.attributes.piece import ranges
from ner.compiled import Hashes, Ints
from ner.model.templates import feature_keys
from ner.model.weights import Weights
from ner.text.columns import Sequences
from ner.training.attributes.lessons import Lesson

_EVIDENCE_FOLDS = 6
_EVIDENCE_COST = 2.0
_EVIDENCE_STEP = 1 / 32  # Weights are rounded to this, so that they compress.
SVM_OPTIONS = {"C": 0.02, "dual": True, "tol": 0.1, "fit_intercept": False, "random_state": 0}
_FAINTEST = 0.002  # A weight below this takes room, and decides nothing.


def feature_matrix(templates: Sequence[str], sequences: Sequences) -> tuple[sparse.csr_array, Hashes]:
    """[token, feature], and each feature's key. One that is met only once is left out."""
    columns, keys, count = np.empty((len(templates), sequences.token_count), np.int32), [], 0
    for own, each in zip(columns, feature_keys(templates, sequences), strict=True):
        codes, distinct = pd.factorize(each)
        common = np.bincount(codes) > 1
        own[:] = np.where(common, count + common.cumsum() - 1, -1)[codes]
        keys.append(distinct[common])
        count += len(keys[-1])
    present = columns.T >= 0
    starts = np.append(0, present.sum(axis=1).cumsum()).astype(np.int32)
    matrix = sparse.csr_array((np.ones(starts[-1]), columns.T[present], starts), (len(present), count))
    return matrix, np.concatenate(keys)


def learn_evidence(lesson: Lesson) -> None:
    """Give the lesson its evidence model, and columns from models that have not seen the entry at hand."""
    piece, templates = lesson.piece, evidence_templates(lesson.classes)
    bounds = piece.clause_bounds
    by_token, keys = feature_matrix(templates, piece.sequences)
    by_clause = _summing(bounds[:-1], bounds[1:], np.ones(len(bounds) - 1), piece.size) @ by_token
    matrix = sparse.hstack([_summing(*scope, len(bounds) - 1) @ by_clause for scope in scopes(piece)], "csr")
    owners = lesson.owners[bounds[:-1]]
    folds = lesson.folds[owners] % _EVIDENCE_FOLDS
    log_odds, models = np.zeros((len(lesson.attributes), len(owners))), []
    for attribute, odds in zip(lesson.attributes, log_odds, strict=True):
        holds = np.maximum.reduceat(lesson.labels(attribute), bounds[:-1]) > 0
        teaching = lesson.teaching(attribute)[owners]
        fits = []
        for fold in range(_EVIDENCE_FOLDS):
            learner = LogisticRegression(
                C=_EVIDENCE_COST, solver="liblinear", dual=True, tol=0.1, intercept_scaling=2, random_state=0
            )
            fits.append(_fit(learner, matrix, holds, teaching & (folds != fold)))
            odds[folds == fold] = matrix[folds == fold] @ fits[-1][:-1] + fits[-1][-1]
        mean = np.mean(fits, axis=0)
        table = mean[:-1].reshape(len(SCOPES), -1).T
        models.append(_weights(templates, keys, np.round(table / _EVIDENCE_STEP) * _EVIDENCE_STEP))
        models[-1].transitions[-1, 0] = mean[-1]
    lesson.evidence = side_by_side(models)
    add_evidence(piece, evidence_tables(len(models)), log_odds)


class SvmTrainer:
    """`matrix` has the tokens' features, then each earlier decision's products with the plain ones."""

    def __init__(self, templates: list[str], sequences: Sequences, labels: Ints) -> None:
        self._templates, self._labels = templates, labels
        plain, plain_keys = feature_matrix([each for each in templates if "&" not in each], sequences)
        joined, joined_keys = feature_matrix([each for each in templates if "&" in each], sequences)
        self._keys, self._plain = np.concatenate([plain_keys, joined_keys]), len(plain_keys)
        left = np.repeat(sequences.bounds[1:], np.diff(sequences.bounds)) - np.arange(len(labels))
        made = [(np.roll(labels, -further) == label) & (further < left) for further, label in DECISIONS]
        products = [sparse.diags_array(each.astype(float)) @ plain for each in made]
        self.matrix = sparse.hstack([plain, joined, *products], "csr")

    def classifiers(self, chosen: np.ndarray) -> list[np.ndarray]:
        """For each pair of labels, a weight for each column of `matrix`, learned from the `chosen` tokens."""
        learner = LinearSVC(**SVM_OPTIONS)
        return [
            _fit(learner, self.matrix, self._labels == pair[1], chosen & np.isin(self._labels, pair))[:-1]
            for pair in PAIRS
        ]

    def fit(self, chosen: np.ndarray, faintest: float = _FAINTEST) -> Weights:
        fits = np.stack(self.classifiers(chosen), axis=1)
        table = np.zeros((len(self._keys), 1 + len(DECISIONS), len(PAIRS)), np.float32)
        table[:, 0] = fits[: len(table)]
        table[: self._plain, 1:] = fits[len(table) :].reshape(len(DECISIONS), -1, len(PAIRS)).swapaxes(0, 1)
        table[abs(table) < faintest] = 0
        return _weights(self._templates, self._keys, table.reshape(len(table), -1))


def _fit(
    learner: LinearSVC | LogisticRegression, matrix: sparse.csr_array, answers: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """The weights and then the intercept. If all answers are alike, weights that always give that one."""
    if len(np.unique(answers[chosen])) < 2:
        return np.full(matrix.shape[1] + 1, 0.1 if answers[chosen].any() else -0.1)
    rows = matrix[chosen]
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        learner.fit(rows, answers[chosen])
    return np.append(learner.coef_, learner.intercept_)


def _summing(firsts: np.ndarray, lasts: np.ndarray, shares: np.ndarray, width: int) -> sparse.csr_array:
    """Multiplied by a matrix, it sums each range of that one's rows."""
    lengths = lasts - firsts
    cells = np.repeat(shares, lengths), ranges(firsts, lasts), np.append(0, lengths.cumsum())
    return sparse.csr_array(cells, (len(firsts), width))


def _weights(templates: list[str], keys: Hashes, table: np.ndarray) -> Weights:
    """From [feature, label]."""
    used, width = table.any(axis=1), table.shape[1]
    cells = sparse.csr_array(table[used].astype(np.float32))
    counts, label_ids = np.diff(cells.indptr).astype(np.int32), cells.indices.astype(np.int32)
    transitions = np.zeros((width + 1, width), np.float32)
    return Weights(
        list(map(str, range(width))), templates, keys[used], counts, label_ids, cells.data, transitions
    )
