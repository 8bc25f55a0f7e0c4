"""What a run has to do. Making a plan writes nothing and needs no Spark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from ner import storage
from ner.bundle import Bundle
from ner.settings import Settings
from ner.sources import Reader
from ner.spark.inputs import Inputs, find_inputs
from ner.spark.staging import Staging
from ner.storage import File
from ner.storage.manifest import Manifest, Stored, Unit, fingerprint
from ner.storage.results import Results
from ner.storage.units import Cut
from ner.tagger import Tagger, read_bundle


@dataclass(frozen=True)
class Plan:
    """`last` is the manifest that earlier runs left, and `cuts` has every file of the input as it is now."""

    results: Results
    last: Manifest
    inputs: Inputs
    cuts: Mapping[File, Cut]
    bundle: bytes
    model: str
    tagging: str

    @classmethod
    def make(cls, patterns: Sequence[str], output: str, settings: Settings) -> Self:
        bundle = read_bundle(settings.tag.model)
        tagger = Tagger(Bundle.from_bytes(bundle))  # Refuses an unfit bundle before any work.
        tagging = fingerprint(tagger.bundle.id, settings.tag.min_confidence, settings.tag.attributes)
        results, last = Results.open(output)
        reader = Reader(settings.read, read_file=storage.read)
        inputs = Inputs(reader, Staging(reader, results.staging, last.forgotten), settings.tag.part_bytes)

        files = find_inputs(patterns, exclude=results.posts)
        new_cuts = inputs.cut([file for file in files if not last.known_cut(file)])
        cuts = {file: last.known_cut(file) or new_cuts[file] for file in files}
        plan = cls(results, last, inputs, cuts, bundle, tagger.bundle.id, tagging)
        inputs.check(plan.to_read, whole_input=len(plan.to_read) == len(cuts))
        return plan

    def with_cuts(self, cuts: Mapping[File, Cut]) -> Self:
        return replace(self, cuts={**self.cuts, **cuts}) if cuts else self

    @cached_property
    def manifest(self) -> Manifest:
        return self.last.assign(self.cuts, self.inputs.unit_bytes)

    @cached_property
    def units(self) -> list[Unit]:
        return self.manifest.units(list(self.cuts), self.inputs.reader.fingerprint)

    @cached_property
    def current(self) -> dict[int, Stored]:
        """The parts known to be up to date."""
        read = {unit.part: self.last.parts[unit.part] for unit in self.units if self.is_read(unit)}
        return {number: stored for number, stored in read.items() if stored.record.tagging == self.tagging}

    @cached_property
    def due(self) -> list[Unit]:
        """The other units, heaviest first."""
        due = (unit for unit in self.units if unit.part not in self.current)
        return sorted(due, key=lambda unit: -sum(piece.cut.weight for piece in unit.pieces))

    @cached_property
    def to_read(self) -> dict[File, Cut]:
        """Units that only need a new model are tagged from their stored text. These are the others' files."""
        unread = (unit for unit in self.units if not self.is_read(unit))
        return {piece.file: piece.cut for unit in unread for piece in unit.pieces}

    def is_read(self, unit: Unit) -> bool:
        stored = self.last.parts.get(unit.part)
        return stored is not None and stored.record.reading == unit.reading
