"""English texts as pieces, by the bundle's own tokenizer, POS model and entity CRF."""

from collections.abc import Collection, Sequence

import numpy as np

from ner.attributes.piece import BREAK, COMMA, NAME, OTHER, VERB, Piece, entity_table
from ner.bundle import Bundle
from ner.compiled import Hashes, Ints, kernel
from ner.compiled.hashing import find, hash_strings, index_of
from ner.model.decoder import Decoder, Spans
from ner.model.templates import columns_read
from ner.model.weights import last_crf
from ner.pipeline import Pipeline
from ner.text.columns import Sequences
from ner.text.split import Tokens, split

_ROLES = {
    "pos": dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], VERB)
    | dict.fromkeys(["NNP", "NNPS", "CD"], NAME),
    "lower": dict.fromkeys([",", "and"], COMMA)
    | dict.fromkeys([";", ":", "(", ")", '"', "“", "”", "but", "however", "because", "so", "though"], BREAK)
    | dict.fromkeys(["although", "after", "since", "that", "which", "otherwise"], BREAK),
}


class English:
    """`columns` are the bundle's lexicons that are wanted, beside those that the entity CRF reads."""

    def __init__(self, bundle: Bundle, columns: Collection[str]) -> None:
        final = last_crf(bundle)
        self.pipeline = Pipeline(bundle, {"pos", *columns, *columns_read(final.templates)})
        self.decoder = Decoder(final)
        self._classes = sorted({label[2:] for label in final.labels if label != "O"})
        self._entities = entity_table(self._classes)
        self._roles = {
            column: (index_of(hash_strings(roles)), np.array([OTHER, *roles.values()], np.int8))
            for column, roles in _ROLES.items()
        }

    def split(self, texts: Sequence[str]) -> Tokens:
        return split(texts)

    def piece(self, tokens: Tokens) -> Piece:
        sequences = self.pipeline.columns(tokens)
        return self.piece_of(tokens, sequences, self.decoder.spans(sequences))

    def piece_of(self, tokens: Tokens, sequences: Sequences, entities: Spans) -> Piece:
        """For a caller that has run the pipeline and found the entities already."""
        roles = np.zeros(len(tokens.starts), np.int8)
        for column, (index, known) in self._roles.items():
            table = sequences.table_with(column)
            _raise_roles(sequences.ids[table], table.values, table.columns.index(column), index, known, roles)
        piece = Piece(tokens, sequences, roles)
        piece.add_entities(entities, self._entities, self._classes)
        return piece


@kernel
def _raise_roles(
    ids: Ints, values: Hashes, column: int, index: Hashes, known: np.ndarray, roles: np.ndarray
) -> None:
    for token in range(len(ids)):
        roles[token] = max(roles[token], known[find(index, values[ids[token], column])])
