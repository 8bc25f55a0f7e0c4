import random

import pytest

from ner.tagger import Tagger, open_bundle
from ner.training.attributes.entries import entry_of
from ner.training.attributes.train import Options, train

NAMES = ["Ada Quill", "Bo Marsh", "Cyrus Vane", "Dara Holt", "Eli Stroud", "Fay Linden", "Gus Orr"]
TOWNS = ["Leeds", "Port Ellen", "Oslo", "San Remo", "Turin", "New Bern", "Graz", "Cork"]


def _people(count, seed=0):
    """Made-up entries whose values are plain from the words around them."""
    draw = random.Random(seed)
    for number in range(count):
        name, (born, died, seen), year = draw.choice(NAMES), draw.sample(TOWNS, 3), draw.randrange(1700, 1990)
        sentences = [f"{name} was born in {born} (a town) in {year}.", f"They often visited {seen}."]
        values = {"birthplace": born, "year": year}
        if number % 2:
            sentences.insert(draw.randrange(1, 3), f"They died at {died}, much missed.")
            values["deathplace"] = died
        yield {"id": str(number), "category": "person", "text": " ".join(sentences), "attributes": values}


@pytest.fixture(scope="session")
def people():
    return lambda count, seed=0: list(_people(count, seed))


@pytest.fixture(scope="session")
def entries(people):
    return [entry_of(record) for record in people(40)]


@pytest.fixture(scope="session")
def trained(entries):
    """The default bundle, with a model of people too."""
    return Tagger(train(open_bundle(None), entries, Options()).bundle)
