import numpy as np
import pycrfsuite
import pytest
from sklearn.svm import LinearSVC

from ner.attributes import pairwise
from ner.attributes.chunkers import LABELS, Chunkers, view
from ner.attributes.conditions import Condition
from ner.attributes.evidence import Evidence
from ner.attributes.rules import Rule
from ner.errors import TroubletagError
from ner.model.crf import CrfOptions, attributes
from ner.model.scorer import Scorer
from ner.tagger import open_bundle
from ner.training.attributes import linear
from ner.training.attributes.chunkers import crf_trainer, fit_chunker
from ner.training.attributes.entries import entry_of
from ner.training.attributes.train import Options, prepare


@pytest.fixture(scope="module")
def lesson(entries):
    return prepare(open_bundle(None), entries, Options(), [], None)["person"]


@pytest.mark.parametrize("name", ["crf", "crf+ioe2+window3+entities", "crf+rich"])
def test_crfs_that_share_a_scorer_agree_with_crfsuite(lesson, name, tmp_path):
    condition = Condition.parse(name)
    sequences, _ = view(lesson.piece, condition)
    models, expected = [], []
    for number, attribute in enumerate(lesson.attributes):
        templates = condition.templates(number, [])
        trainer = crf_trainer(templates, sequences, lesson.labels(attribute, condition.scheme))
        trainer.write(tmp_path / "crf", CrfOptions(l1=0, l2=2, iterations=30))
        models.append(trainer.read(tmp_path / "crf"))
        oracle = pycrfsuite.Tagger()
        oracle.open(str(tmp_path / "crf"))
        paths, marginals = [], []
        for features in attributes(templates, sequences):
            paths += map(int, oracle.tag(features))
            known = oracle.labels()
            marginals += [
                [oracle.marginal(label, at) if label in known else 0 for label in "0123"]
                for at in range(len(features))
            ]
        models[-1].transitions[:, [str(label) not in known for label in range(len(LABELS))]] = -30
        expected.append((np.array(marginals), paths))
    decoded = Chunkers(condition, models).decode(sequences, best=True)
    for (probabilities, path), (marginals, paths) in zip(decoded, expected, strict=True):
        assert path.tolist() == paths
        assert probabilities == pytest.approx(marginals, abs=1e-4)


def test_svm_margins_agree_with_the_library(lesson):
    condition = Condition.parse("svm")
    sequences, labels = lesson.piece.sequences, lesson.labels("birthplace")
    trainer = linear.SvmTrainer(condition.templates(0, []), sequences, labels)
    scores = Scorer(trainer.fit(np.ones(len(labels), bool), faintest=0)).scores(sequences)
    histories = [
        (*own[at + 1 :], 0, 0)[:2]
        for own in sequences.per_sequence(labels.tolist())
        for at in range(len(own))
    ]
    for number, pair in enumerate(pairwise.PAIRS):
        rows = np.isin(labels, pair)
        library = LinearSVC(**linear.SVM_OPTIONS).fit(trainer.matrix[rows], labels[rows])
        ours = [pairwise.margin(scores, token, number, *history) for token, history in enumerate(histories)]
        assert ours == pytest.approx(library.decision_function(trainer.matrix), abs=1e-4)


def test_the_svm_decodes_from_the_end_and_uses_its_decisions():
    scores = np.zeros((3, 16), np.float32)
    scores[:, :3] = [[-1, -1, 1], [-1, -1, 1], [1, -1, -1]]
    scores[1, 3:6] = [0, 3, 0]  # If the next token is inside, this one is the edge.
    probabilities, path = pairwise.decode(scores, np.array([0, 3], np.int32))
    assert path.tolist() == probabilities.argmax(axis=1).tolist() == [0, 2, 1]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert pairwise.decode(scores, np.array([0, 2, 3], np.int32))[1].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "name",
    ["crf", "crf+ioe2", "crf+no-asides", "crf+rich+ioe2", "svm+ioe2+window3", "svm+entities+no-asides"],
)
def test_each_condition_finds_held_out_values(lesson, name):
    _, opinion = fit_chunker(lesson, "birthplace", Condition.parse(name))
    found = Rule("union", (name,)).apply({name: opinion}, lesson.piece)
    assert lesson.score("birthplace", found, lesson.teaching("birthplace"), "exact").f > 0.9


def test_a_removed_aside_stays_in_the_value_around_it():
    records = [
        {
            "text": f"It is in Upper (or old) Town{n} now (not Town{n + 1}).",
            "attributes": {"at": f"Upper (or old) Town{n}"},
        }
        for n in range(12)
    ]
    lesson = prepare(open_bundle(None), list(map(entry_of, records)), Options(("crf",)), [], None)["post"]
    condition = Condition.parse("crf+no-asides")
    words = np.array(lesson.piece.tokens.words())[view(lesson.piece, condition)[1]]
    assert " ".join(words[:7]) == "It is in Upper Town0 now ."
    found = Rule("union", ("one",)).apply({"one": fit_chunker(lesson, "at", condition)[1]}, lesson.piece)
    assert lesson.score("at", found, lesson.teaching("at"), "exact").f == 1


def test_compiled_evidence_marks_the_clauses_that_hold_values(lesson):
    odds = Evidence(lesson.evidence).log_odds(lesson.piece)[lesson.attributes.index("deathplace")]
    holds = np.maximum.reduceat(lesson.labels("deathplace"), lesson.piece.clause_bounds[:-1]) > 0
    assert odds[holds].min() > odds[~holds].max()


@pytest.mark.parametrize("name", ["", "crf+svm", "crf+window9"])
def test_an_unknown_condition_is_refused(name):
    with pytest.raises(TroubletagError, match="is no condition"):
        Condition.parse(name)
