"""All that was learned of one category, and how a bundle stores it."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from ner.attributes.english import English
from ner.attributes.japanese import Japanese
from ner.attributes.rules import Rule
from ner.bundle import Bundle, Section
from ner.errors import TroubletagError
from ner.model.weights import Weights

FORMAT_VERSION = 1  # Raise it with any change to what a column of this package means.
POST = "post"  # The category of texts that name none, and the one that the tag job extracts.
_KIND = "attributes"


@dataclass(frozen=True)
class Model:
    language: str
    match: str  # How found values were compared with the labels: `exact` or `overlap`.
    classes: list[str]  # The bundle's lexicons of word classes that it reads.
    rules: dict[str, dict[str, Rule]]  # By attribute and preference.
    chunkers: dict[str, dict[str, Weights]]  # By attribute and condition.
    evidence: Weights | None = None
    entities: Weights | None = None  # For Japanese, whose words the bundle's own CRF cannot read.

    def to_section(self) -> Section:
        shared = {"evidence": self.evidence, "entities": self.entities}
        inner = Bundle().with_sections(
            "shared", {name: each.to_section() for name, each in shared.items() if each}
        )
        for number, chunkers in enumerate(self.chunkers.values()):
            inner = inner.with_sections(
                str(number), {name: each.to_section() for name, each in chunkers.items()}
            )
        facts = {name: getattr(self, name) for name in ("language", "match", "classes", "rules")}
        return Section(inner.meta | facts | {"format": FORMAT_VERSION}, inner.arrays)

    @classmethod
    def from_section(cls, section: Section) -> Self:
        meta, inner = section.meta, Bundle(*section)
        if meta["format"] != FORMAT_VERSION:
            raise TroubletagError(
                f"the attribute model has format {meta['format']}, and this release reads {FORMAT_VERSION}; "
                "upgrade troubletag"
            )

        def weights(kind: str) -> dict[str, Weights]:
            return {name: Weights.from_section(each) for name, each in inner.sections(kind).items()}

        rules = {
            attribute: {name: Rule(kind, tuple(of), threshold) for name, (kind, of, threshold) in own.items()}
            for attribute, own in meta["rules"].items()
        }
        chunkers = {attribute: weights(str(number)) for number, attribute in enumerate(rules)}
        return cls(meta["language"], meta["match"], meta["classes"], rules, chunkers, **weights("shared"))


def models_of(bundle: Bundle) -> dict[str, Model]:
    """By category."""
    return {unquote(name): Model.from_section(section) for name, section in bundle.sections(_KIND).items()}


def with_models(bundle: Bundle, models: dict[str, Model]) -> Bundle:
    """A copy of the bundle that has these categories too, in place of any with their names."""
    sections = {quote(category, safe=""): model.to_section() for category, model in models.items()}
    return bundle.with_sections(_KIND, bundle.sections(_KIND) | sections)


def language_of(
    bundle: Bundle, name: str, classes: list[str], entities: Weights | None
) -> English | Japanese:
    return Japanese(entities) if name == "ja" else English(bundle, classes)
