from ner.bundle import Bundle
from ner.dictionary.build import build_tries
from ner.dictionary.lists import Name
from ner.dictionary.matching import MATCHES, flatten
from ner.pipeline import Pipeline
from ner.training.autolabel import autolabel


def test_priority_versions_and_ambiguous_names():
    names = [Name("Acme", "VENDOR"), Name("Acme", "APPLICATION"), Name("Zorb OS", "PLATFORM")]
    tries = build_tries([*names, Name("Steam", "APPLICATION", well_known=True)], [], {"steam"})
    pipeline = Pipeline(Bundle().with_sections("dictionary", {"names": flatten(tries)}), MATCHES.columns)
    assert autolabel(pipeline, [["acme", "on", "Zorb", "OS", "2.1"], ["Steam"]]) == [
        ["B-APPLICATION", "O", "B-PLATFORM", "I-PLATFORM", "I-PLATFORM"],
        ["O"],
    ]
