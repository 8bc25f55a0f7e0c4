"""A trained linear model, whichever library trained it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ner.bundle import Bundle, Section, refusing_damage, strings
from ner.compiled import Floats, Hashes, Ints
from ner.errors import TroubletagError

START = "<start>"  # Stands for the label before a sequence's first.
_SANE = (-1e9, 1e9)  # No sum of such weights overflows, which could make the decoder pick no label at all.


@dataclass(frozen=True, eq=False)
class Weights:
    """Feature `keys[i]` has `counts[i]` weights. They follow each other in `values`, for `label_ids`."""

    labels: list[str]
    templates: list[str]
    keys: Hashes
    counts: Ints
    label_ids: Ints
    values: Floats
    transitions: Floats  # [previous label, label], with a last row for `START`.

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        templates: Sequence[str],
        features: Mapping[tuple[int, str], float],
        transitions: Mapping[tuple[str, str], float],
    ) -> "Weights":
        """From weights by (feature key, label) and by (previous label, label)."""
        id_of = {label: index for index, label in enumerate([*labels, START])}
        entries = sorted((key, id_of[label], weight) for (key, label), weight in features.items() if weight)
        keys, counts = np.unique(np.array([key for key, _, _ in entries], np.uint64), return_counts=True)
        matrix = np.zeros((len(labels) + 1, len(labels)), np.float32)
        for (previous, label), weight in transitions.items():
            matrix[id_of[previous], id_of[label]] = weight
        label_ids = np.array([label for _, label, _ in entries], np.int32)
        values = np.array([weight for _, _, weight in entries], np.float32)
        return cls(list(labels), list(templates), keys, counts.astype(np.int32), label_ids, values, matrix)

    def to_section(self) -> Section:
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return Section({"labels": self.labels, "templates": self.templates}, arrays)

    @classmethod
    @refusing_damage()
    def from_section(cls, section: Section) -> "Weights":
        labels, keys = strings(section.meta["labels"]), section.array("keys", np.uint64)
        if not labels:
            raise ValueError("a model has no labels")
        counts = section.array("counts", np.int32, len(keys), within=(0, len(labels)))
        return cls(
            labels,
            strings(section.meta["templates"]),
            keys,
            counts,
            section.array("label_ids", np.int32, counts.sum(), within=(0, len(labels) - 1)),
            section.array("values", np.float32, counts.sum(), within=_SANE),
            section.array("transitions", np.float32, len(labels) + 1, len(labels), within=_SANE),
        )


def last_crf(bundle: Bundle) -> Weights:
    """The one whose spans are the entities."""
    crfs = bundle.sections("crf")
    if not crfs:
        raise TroubletagError("the bundle holds no entity model yet; run `troubletag train` on it")
    return Weights.from_section([*crfs.values()][-1])
