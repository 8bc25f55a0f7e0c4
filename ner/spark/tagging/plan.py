"""What a run has to do. Making a plan writes nothing and needs no Spark."""

from collections.abc import Mapping

from ner.spark.inputs import Inputs
from ner.storage import File
from ner.storage.manifest import Manifest, Stored
from ner.storage.units import Cut


class Plan:
    """`current` holds the parts known to be up to date, and `due` the other units, heaviest first.

    Those that only need a new model are tagged from their stored text. `to_read` has the files of the rest.
    """

    def __init__(self, last: Manifest, cuts: Mapping[File, Cut], inputs: Inputs, tagging: str) -> None:
        self.manifest = last.assign(cuts, inputs.unit_bytes)
        self.units = self.manifest.units(list(cuts), inputs.reader.fingerprint)
        self.current: dict[int, Stored] = {}
        self.to_read: dict[File, Cut] = {}
        for unit in self.units:
            stored = last.parts.get(unit.part)
            if not stored or stored.record.reading != unit.reading:
                self.to_read.update((piece.file, piece.cut) for piece in unit.pieces)
            elif stored.record.tagging == tagging:
                self.current[unit.part] = stored
        self.due = [unit for unit in self.units if unit.part not in self.current]
        self.due.sort(key=lambda unit: -sum(piece.cut.weight for piece in unit.pieces))
