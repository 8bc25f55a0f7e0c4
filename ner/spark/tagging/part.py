"""One task of the job: bring one part up to date."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from ner import storage
from ner.attributes.value import VALUES
from ner.entity import ENTITIES
from ner.settings import TagSettings
from ner.sources import mask_column
from ner.spark.broadcast import SharedBundle
from ner.spark.inputs import Inputs
from ner.spark.tagging.reading import Reading
from ner.storage.manifest import Record, Unit
from ner.storage.parts import Draft, Part, weigh
from ner.storage.results import Results

ADDED_FIELDS = [
    pa.field("entities", ENTITIES),
    pa.field("title_entities", ENTITIES),
    pa.field("attributes", VALUES),
    pa.field("input", pa.string()),
    pa.field("model", pa.string()),
]


class Outcome(NamedTuple):
    """`version` is None where a faulty reading, which `record` describes, left the old part as it was."""

    record: Record
    version: str | None
    written: bool = False


@dataclass(frozen=True)
class PartWriter:
    inputs: Inputs
    results: Results
    bundle: SharedBundle
    settings: TagSettings
    tagging: str

    @property
    def schema(self) -> pa.Schema:
        read = list(self.inputs.reader.schema)
        kept = len(read) - len(self.inputs.reader.options.keep)
        return pa.schema([*read[:kept], *ADDED_FIELDS, *read[kept:]])

    def update(self, unit: Unit) -> Outcome:
        try:
            return self._update(unit)
        except storage.Conflict:
            # Most likely a twin of this task wrote first, and nothing is left to do.
            return self._update(unit)

    def _update(self, unit: Unit) -> Outcome:
        file = storage.stat(self.results.part(unit.part))
        draft = Draft(self.schema)
        with Part(file) if file else nullcontext() as old:
            if old and old.record.reading == unit.reading:
                if old.record.tagging == self.tagging:
                    return Outcome(old.record, old.file.version)
                for rows in old.tables():
                    draft.add(self._tag(rows))
                record = old.record._replace(tagging=self.tagging)
            else:
                record = self._rebuild(unit, old, draft)
                if old and record.fault(self.settings.max_reject_share):
                    return Outcome(record, None)
        return Outcome(record, self.results.replace_part(unit.part, draft.finish(record), file).version, True)

    def _rebuild(self, unit: Unit, old: Part | None, draft: Draft) -> Record:
        """The posts that the input holds now, then the older ones that it does not."""
        reading, carried = Reading(unit), 0
        for rows in reading.posts(self.inputs, self.results.rejects(unit)):
            draft.add(self._tag(rows))
        if old:
            for rows in reading.not_replaced(old):
                rows = self._refresh(rows, stale=old.record.tagging != self.tagging)
                draft.add(rows)
                carried += weigh(rows)
        return reading.record(self.tagging, carried)

    def _tag(self, rows: pa.Table) -> pa.Table:
        tagger = self.bundle.tagger(self.settings.min_confidence)
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        # Every post of a thread has its title, which is tagged once.
        titles = rows["title"].combine_chunks().dictionary_encode(null_encoding="encode")
        texts = rows["text"].combine_chunks()
        if self.settings.attributes == "off":
            found = tagger.tag_arrow(texts), pa.nulls(len(rows), VALUES)
        else:
            found = tagger.tag_arrow_with_attributes(texts, prefer=self.settings.attributes)
        columns["entities"], columns["attributes"] = found
        columns["title_entities"] = tagger.tag_arrow(titles.dictionary).take(titles.indices)
        columns["model"] = pa.repeat(self.bundle.id, len(rows))
        return pa.table(columns)

    def _refresh(self, rows: pa.Table, *, stale: bool) -> pa.Table:
        """Bring stored posts in line with this run's columns, masking and model."""
        options = self.inputs.reader.options
        columns = {name: pa.nulls(len(rows), pa.string()) for name in options.keep}
        columns |= {name: rows[name].combine_chunks() for name in rows.column_names}
        for name in ("text", "title", *options.keep) if options.mask else ():
            masked = mask_column(columns[name])
            stale |= not masked.equals(columns[name])
            columns[name] = masked
        return self._tag(pa.table(columns)) if stale else pa.table(columns)
