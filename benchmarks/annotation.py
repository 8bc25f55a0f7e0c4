"""Active learning: what selection saves, how long a round takes, and how well a fifth class is learned.

python benchmarks/annotation.py DATA [selection] [round] [fifth] [--scale 0.1]

DATA holds `corpus/` and `labelled/`.
"""

import argparse
import random
import resource
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ner.annotation import queue
from ner.annotation.project import Project
from ner.annotation.simulation import simulate, summary
from ner.annotation.store import Options
from ner.tagger import Tagger, open_bundle
from ner.training.adapting import adapt
from ner.training.evaluation import ALL, evaluate, predict, score
from ner.training.examples import Example, read_examples
from ner.training.standoff import restore

FIFTH = "FILE_SYSTEM"
FIFTH_LABELS = Path(__file__).parents[1] / "conf" / "training" / "file_systems"


def labelled(data: Path, name: str) -> list[Example]:
    return read_examples([str(data / "labelled" / f"{name}.jsonl")])


def selection(data: Path, scale: float) -> None:
    """Random choice does not depend on the model, so it is trained only once a seed."""
    given, size = (open_bundle(None), labelled(data, "train"), labelled(data, "dev")), round(4_000 * scale)
    baseline = simulate(*given, strategies=["random"], batch=size, until=size)
    print(summary([*baseline, *simulate(*given, strategies=["ours"], batch=100, until=size // 2)]))


def one_round(data: Path, scale: float) -> None:
    """From the start of its process to the end. The first may compile kernels, so the second counts."""
    with TemporaryDirectory() as folder:
        project = Project.create(folder, [str(data / "corpus")], options=Options(pool=round(200_000 * scale)))
        project.import_labels(random.Random(0).sample(labelled(data, "train"), round(2_000 * scale)))
        waits = []
        for _ in range(2):
            while queue.waiting(project.store):  # Else the round would score no pool.
                started = time.perf_counter()
                if task := project.labels.lease("someone"):
                    project.labels.save("someone", task.id, task.spans)
                waits.append(time.perf_counter() - started)
            started, used = time.perf_counter(), _children_seconds()
            project.rounds.start()
            status = project.rounds.wait()
            seconds = time.perf_counter() - started
            time.sleep(0.5)  # Its processor time is known once it has been reaped.
        used = _children_seconds() - used
        print(f"{status.log}round {status.state}: {seconds:.1f} s, {used:.1f} s of processor time")
        print(f"handing out a sentence and saving its label: median {1000 * median(waits):.0f} ms")


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def fifth(data: Path, scale: float) -> None:
    train, test = (
        restore(str(FIFTH_LABELS / f"{name}.tsv"), [str(data / "corpus")]) for name in ("train", "test")
    )
    train = random.Random(0).sample(train, min(len(train), round(len(train) * scale)))
    base, dev = open_bundle(None), labelled(data, "dev")
    adapted = Tagger(adapt(base, train))
    new = evaluate(adapted, test)[FIFTH]
    print(f"{FIFTH} from {len(train)} sentences: F {100 * new.f:.1f}, on {len(test)} others")
    four = [[span for span in spans if span.label != FIFTH] for spans in predict(adapted, dev)]
    before, after = evaluate(Tagger(base), dev)[ALL], score([each.spans for each in dev], four)[ALL]
    print(f"dev F on the other four: {100 * before.f:.2f} before, {100 * after.f:.2f} after")


PARTS = {"selection": selection, "round": one_round, "fifth": fifth}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.data, arguments.scale)
