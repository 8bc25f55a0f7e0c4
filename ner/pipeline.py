"""The steps that give tokens their columns, in order."""

from collections.abc import Collection, Iterator, Sequence

from ner.bundle import Bundle
from ner.dictionary.matching import MATCHES, Matcher
from ner.errors import TroubletagError
from ner.model.decoder import Decoder
from ner.model.hints import Hints
from ner.model.templates import columns_read
from ner.model.weights import Weights
from ner.text import TOKENIZER_VERSION
from ner.text.columns import Sequences, Table
from ner.text.lexicon import Lexicon
from ner.text.spacing import SPACING, spacing_ids
from ner.text.split import Tokens, split
from ner.text.vocabulary import Vocabulary

# Each step passes over a piece of this many tokens, whose arrays stay in the processor's cache meanwhile.
PIECE_TOKENS = 16_384


class Pipeline:
    """Works out the `wanted` columns, and those that they depend on. Not for two threads at once."""

    def __init__(self, bundle: Bundle, wanted: Collection[str]) -> None:
        if bundle.meta.get("tokenizer", TOKENIZER_VERSION) != TOKENIZER_VERSION:
            raise TroubletagError(
                f"the bundle needs tokenizer {bundle.meta['tokenizer']}; upgrade troubletag"
            )
        self._wanted = set(wanted)
        self._crfs = self._stages(bundle, "crf")
        self._pos_taggers = self._stages(bundle, "pos")
        dictionaries = bundle.sections("dictionary").values()
        self._matchers = [Matcher(each) for each in dictionaries if self._wants(MATCHES)]
        lexicons = bundle.sections("lexicon").items()
        self._vocabulary = Vocabulary(
            {name: Lexicon.from_section(each) for name, each in lexicons if name in self._wanted}
        )
        if lacking := self._wanted.difference(*(table.columns for table in self.columns(split([])).ids)):
            raise TroubletagError(
                f"the bundle has no column {min(lacking)!r}; build that part, or upgrade troubletag"
            )

    def columns(self, tokens: Tokens) -> Sequences:
        """They hold until the next call."""
        words, word_ids = self._vocabulary.table, self._vocabulary.ids_of(tokens)
        sequences = Sequences(tokens.bounds, {words: word_ids, SPACING: spacing_ids(tokens)})
        for tagger, tags, _ in self._pos_taggers:
            sequences.ids[tags] = tagger.greedy_path(sequences) + 1
        for matcher in self._matchers:
            sequences.ids[MATCHES] = matcher.match(sequences)
        for crf, tags, hints in self._crfs:
            if self._wants(tags):
                sequences.ids[tags] = crf.best_path(sequences) + 1
            if self._wants(hints.table):
                sequences.ids[hints.table] = hints.ids(crf.marginals(sequences))
        return sequences

    def run(self, texts: Sequence[str]) -> Iterator[tuple[Tokens, Sequences]]:
        for tokens in split(texts).pieces(PIECE_TOKENS):
            yield tokens, self.columns(tokens)

    def _wants(self, table: Table) -> bool:
        return not self._wanted.isdisjoint(table.columns)

    def _stages(self, bundle: Bundle, kind: str) -> list[tuple[Decoder, Table, Hints]]:
        """The models whose tags or hints are wanted. Found last first, since each wants columns in turn."""
        stages: list[tuple[Decoder, Table, Hints]] = []
        for name, section in reversed(bundle.sections(kind).items()):
            weights = Weights.from_section(section)
            tags, hints = Table.of({name: weights.labels}), Hints(name, weights.labels)
            if self._wants(tags) or self._wants(hints.table):
                self._wanted |= columns_read(weights.templates)
                stages.insert(0, (Decoder(weights), tags, hints))
        return stages
