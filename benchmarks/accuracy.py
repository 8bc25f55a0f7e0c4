"""The default bundle's accuracy on the dev sentences, each tagged alone.

python benchmarks/accuracy.py DATA [--ablations WORK]

The ablations refit the final CRF without the context-only stage, and without each source's labelled
sentences in turn. WORK is what `make bundle` leaves. Refits stop early, and so does the one that they are
compared with.
"""

import argparse
import gzip
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ner
from ner.bundle import Bundle
from ner.model.crf import CrfOptions
from ner.model.features import FEATURE_SETS, FULL
from ner.tagger import open_bundle
from ner.training.crfs import fit_final
from ner.training.diagnostics import calibration_error, report
from ner.training.evaluation import ALL, evaluate
from ner.training.examples import Example, read_examples

WRITTEN = Path(__file__).parents[1] / "conf/training/written"
QUICKLY = CrfOptions(iterations=40)


def main(data: Path, work: Path | None) -> None:
    train, dev = (read_examples([str(data / f"labelled/{split}.jsonl")]) for split in ("train", "dev"))
    tagger = ner.load()
    print("Default bundle:", report(tagger, dev, train))
    print(f"Expected calibration error: {calibration_error(tagger, dev):.3f}", flush=True)
    if not work:
        return
    everything = [*train, *read_examples([str(work / "labelled.jsonl"), str(WRITTEN)])]
    sources = posts_by_source(data)
    with ProcessPoolExecutor() as pool:
        with_context = pool.submit(refit, everything, FULL)
        without_context = pool.submit(refit, everything, [each for each in FULL if "context" not in each])
        left_out = {
            source: pool.submit(refit, [each for each in everything if each.post not in posts], FULL)
            for source, posts in sources.items()
        }
        whole = ner.Tagger(with_context.result())
        print("With the context-only stage:", report(whole, dev, train))
        print("Without it:", report(ner.Tagger(without_context.result()), dev, train), flush=True)
        for source, fit in left_out.items():
            own = [each for each in dev if each.post in sources[source]]
            before, after = (100 * evaluate(each, own)[ALL].f for each in (whole, ner.Tagger(fit.result())))
            print(f"{source}: F {before:.1f}, and {after:.1f} when it is left out", flush=True)


def refit(examples: list[Example], templates: list[str]) -> Bundle:
    features = FEATURE_SETS["full"]._replace(final=templates)
    return fit_final(open_bundle(None), examples, features, QUICKLY)


def posts_by_source(data: Path) -> dict[str, set[str]]:
    return {
        file.name.partition(".")[0]: {
            json.loads(line)["id"] for line in gzip.decompress(file.read_bytes()).splitlines()
        }
        for file in sorted((data / "corpus").iterdir())
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ablations", dest="work", type=Path)
    main(**vars(parser.parse_args()))
