"""Japanese texts as pieces, by SudachiPy and an entity CRF that was trained on its words."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ner.attributes.context import SCRIPTS, script_ids
from ner.attributes.piece import BREAK, COMMA, NAME, OTHER, VERB, Piece, entity_table
from ner.compiled.hashing import code_points
from ner.errors import TroubletagError
from ner.model.decoder import Decoder, Spans
from ner.model.templates import window
from ner.model.weights import Weights
from ner.text.columns import Sequences, Table
from ner.text.split import Tokens
from ner.text.vocabulary import Vocabulary

ENTITY_TEMPLATES = [
    *window("lower pos", -2, 2),
    *window("script suffix1", -1, 1),
    "suffix2[0]",
    "pos[-1]&pos[0]",
    "pos[0]&lower[1]",
]

# Sudachi refuses more than about 49,000 bytes at once, so a sentence has at most 1,000 characters.
_SENTENCE = re.compile(r"[^。！？\n]{1,1000}[。！？]{0,9}[」』）)]{0,9}")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_ROLES = {
    "動詞": VERB,
    "名詞": NAME,
    "接尾辞": NAME,
    "接頭辞": NAME,
    "読点": COMMA,
    "括弧開": BREAK,
    "括弧閉": BREAK,
}


class Japanese:
    """Without `entities`, no token is part of one."""

    def __init__(self, entities: Weights | None) -> None:
        try:
            from sudachipy import Dictionary, SplitMode

            dictionary = Dictionary()
        except ImportError:
            raise TroubletagError(
                "Japanese needs SudachiPy; run pip install 'troubletag[japanese]'"
            ) from None
        self._tokenizer = dictionary.tokenizer(SplitMode.A)
        tags = list(dictionary.pos_matcher(lambda _: True))
        self._id_of = {tag: number for number, tag in enumerate(tags, 1)}
        self._pos = Table.of({"pos": ["-".join(tag[:4]) for tag in tags]})
        self._roles = np.array(
            [OTHER, *(_ROLES.get(tag[0], _ROLES.get(tag[1], OTHER)) for tag in tags)], np.int8
        )
        self._verbal = np.array([False, *(tag[2] == "サ変可能" for tag in tags)])
        self._vocabulary = Vocabulary({})
        self._decoder = Decoder(entities) if entities else None
        self._classes = sorted({label[2:] for label in entities.labels if label != "O"}) if entities else []
        self._entities = entity_table(self._classes)
        self._pos_at = np.zeros(0, np.int32)

    def split(self, texts: Sequence[str]) -> Tokens:
        """`piece` takes parts of the latest result, whose POS tags are kept meanwhile."""
        joined = "\n".join(["", *texts, ""])
        self._pos_at = np.zeros(len(joined), np.int32)
        starts, ends, bounds = [], [], [0]
        for sentence in _SENTENCE.finditer(_UNREADABLE.sub(" ", joined)):
            for word in self._tokenizer.tokenize(sentence[0]):
                if word.raw_surface().strip():
                    starts.append(sentence.start() + word.begin())
                    ends.append(sentence.start() + word.end())
                    self._pos_at[starts[-1]] = self._id_of[word.part_of_speech()]
            if len(starts) > bounds[-1]:
                bounds.append(len(starts))
        text_starts = list(accumulate((len(text) + 1 for text in texts), initial=1))[:-1]
        arrays = (np.array(each, np.int32) for each in (text_starts, starts, ends, bounds))
        return Tokens(joined, code_points(joined), *arrays)

    def piece(self, tokens: Tokens) -> Piece:
        pos, words = self._pos_at[tokens.starts], self._vocabulary.ids_of(tokens)
        ids = {self._vocabulary.table: words, self._pos: pos, SCRIPTS: script_ids(tokens)}
        roles = self._roles[pos]
        verbal = np.flatnonzero(self._verbal[pos[:-1]] & (roles[1:] == VERB))
        roles[verbal], roles[verbal + 1] = VERB, OTHER  # In 卒業する, the noun has the meaning.
        piece = Piece(tokens, Sequences(tokens.bounds, ids), roles)
        none = np.zeros(0, np.int32)
        spans = (
            self._decoder.spans(piece.sequences) if self._decoder else Spans(none, none, [], none.astype("f"))
        )
        piece.add_entities(spans, self._entities, self._classes)
        return piece
