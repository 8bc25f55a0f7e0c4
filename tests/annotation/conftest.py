import json
import random
import shutil

import pytest

from ner.annotation.project import Project
from ner.annotation.store import Options

NAMES = ["Firefox", "Ubuntu 22.04", "Dell", "ThinkPad T480", "Zorblax", "Quuxly"]
WORDS = ["screen", "sound", "printer", "cable", "folder", "button", "mouse", "menu", "cursor", "clock"]


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("corpus") / "posts.jsonl"

    def text():
        a, b, c, d = rng.sample(WORDS, 4)
        return f"My {a} and {b} fail with {rng.choice(NAMES)} today. The {c} hides the {d}."

    posts = (
        {"id": n, "url": f"https://forum.example/{n}", "title": "Help", "text": text()} for n in range(150)
    )
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return str(path)


@pytest.fixture(scope="session")
def new_project(corpus, tmp_path_factory):
    options = Options(held_out=6, batch=10, overlap=0.2)
    return Project.create(tmp_path_factory.mktemp("project"), [corpus], options=options)


@pytest.fixture
def project(new_project, tmp_path):
    """Six held-out sentences and ten chosen ones. One and two of those are for two people."""
    return Project(shutil.copytree(new_project.store.folder, tmp_path / "project"))
