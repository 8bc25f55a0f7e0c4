"""The default bundle's accuracy on the dev sentences, each tagged alone.

python benchmarks/accuracy.py DATA [--ablations WORK]

The ablations refit the final CRF without the context-only stage, and without each source in turn.
WORK is what `make bundle` leaves. Refits stop early, so each is compared with a whole one that does too.
"""

import argparse
import gzip
import json
from pathlib import Path

import ner
from ner.model.crf import CrfOptions
from ner.model.features import FEATURE_SETS, FULL, FeatureSet
from ner.training.crfs import fit_final
from ner.training.diagnostics import calibration_error, report
from ner.training.evaluation import ALL, evaluate
from ner.training.examples import Example, read_examples

WRITTEN = Path(__file__).parents[1] / "conf/training/written"
QUICKLY = CrfOptions(iterations=50)


def main(data: Path, work: Path | None) -> None:
    train, dev = (read_examples([str(data / f"labelled/{split}.jsonl")]) for split in ("train", "dev"))
    tagger = ner.load()
    print("Default bundle:", report(tagger, dev, train))
    print(f"Expected calibration error: {calibration_error(tagger, dev):.3f}", flush=True)
    if work:
        ablate(
            tagger, data, [*train, *read_examples([str(work / "labelled.jsonl"), str(WRITTEN)])], train, dev
        )


def ablate(
    tagger: ner.Tagger, data: Path, everything: list[Example], train: list[Example], dev: list[Example]
) -> None:
    def refit(examples: list[Example], features: FeatureSet = FEATURE_SETS["full"]) -> ner.Tagger:
        return ner.Tagger(fit_final(tagger.bundle, examples, features, QUICKLY))

    whole = refit(everything)
    print("With the context-only stage:", report(whole, dev, train), flush=True)
    without = FeatureSet([template for template in FULL if "context" not in template], made_up_names=True)
    print("Without it:", report(refit(everything, without), dev, train), flush=True)
    for source, posts in posts_by_source(data).items():
        own = [each for each in dev if each.id.rpartition("@")[0] in posts]
        others = refit([each for each in everything if each.id.rpartition("@")[0] not in posts])
        before, after = (100 * evaluate(each, own)[ALL].f for each in (whole, others))
        print(f"{source}: F {before:.1f}, and {after:.1f} when it is left out", flush=True)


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
