"""Train a CRF with CRFsuite."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pycrfsuite

from ner.errors import TroubletagError
from ner.model.templates import feature_keys
from ner.model.weights import Weights
from ner.text.columns import Sequences


class CrfOptions(NamedTuple):
    l1: float = 0.1
    l2: float = 0.5
    iterations: int = 150
    min_count: int = 0  # A feature met with a label less often gets no weight for it.


def attributes(templates: Sequence[str], sequences: Sequences) -> Iterator[list[list[bytes]]]:
    """For each sequence, each token's features as the training libraries take them.

    An attribute is its feature's key in hexadecimal, so no character of the text can confuse a library.
    """
    keys = np.stack([*feature_keys(templates, sequences)], axis=1)
    names = np.frombuffer(keys.astype(">u8").tobytes().hex().encode(), "S16").reshape(keys.shape)
    for first, last in pairwise(sequences.bounds.tolist()):
        yield names[first:last].tolist()


class CrfTrainer:
    """Collects labelled sequences, batch by batch, and fits a model to them."""

    def __init__(self, templates: Sequence[str], labels: Sequence[str] = ()) -> None:
        """The model's labels start with `labels`, in that order, even if some are never met."""
        self._templates = list(dict.fromkeys(templates))
        self._trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
        # CRFsuite's dump cannot carry every label, so it only sees numbers.
        self._ids = {label: str(number) for number, label in enumerate(labels)}
        self._empty = True

    def add(self, sequences: Sequences, tags: Sequence[Sequence[str]], only: Sequence[str] = ()) -> None:
        """With `only`, these sequences have the features of just those templates."""
        sequences.check_shape(tags, "the labels")
        for features, labels in zip(attributes(only or self._templates, sequences), tags, strict=True):
            if labels:
                self._empty = False
                self._trainer.append(
                    features, [self._ids.setdefault(each, str(len(self._ids))) for each in labels]
                )

    def fit(self, options: CrfOptions | None = None) -> Weights:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "model.crfsuite"
            self.write(path, options or CrfOptions())
            return self.read(path)

    def write(self, path: Path, options: CrfOptions) -> None:
        """Fit, and save CRFsuite's own model file. Its labels are indexes into `Weights.labels`."""
        if self._empty:
            raise TroubletagError("there is nothing to train on: no labelled sequence has a token")
        self._trainer.set_params(
            {
                "c1": options.l1,
                "c2": options.l2,
                "max_iterations": options.iterations,
                "feature.minfreq": options.min_count,
                "feature.possible_transitions": True,
            }
        )
        self._trainer.train(str(path))

    def read(self, path: Path) -> Weights:
        # CRFsuite reports no failure to write, and crashes on reading the partial file.
        data = path.read_bytes() if path.exists() else b""
        if len(data) < 8 or int.from_bytes(data[4:8], "little") != len(data):
            raise TroubletagError(
                f"CRFsuite could not write all of {path}; check the folder and its free space"
            )
        tagger = pycrfsuite.Tagger()
        with tagger.open_inmemory(data):
            dump = tagger.info()
        labels = list(self._ids)
        features = {
            (int(key, 16), labels[int(to)]): weight for (key, to), weight in dump.state_features.items()
        }
        transitions = {
            (labels[int(a)], labels[int(b)]): weight for (a, b), weight in dump.transitions.items()
        }
        return Weights.of(labels, self._templates, features, transitions)
