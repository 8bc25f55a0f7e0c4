"""Plans a run over a million listed files, then resumes it with half of its parts done.

    python benchmarks/many_files.py [--files 1000000]

The listing is simulated and no task runs. The rest is the driver's own work.
"""

import argparse
import pickle
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import BinaryIO
from unittest.mock import patch

from job_usage import row

from ner import storage
from ner.settings import Settings
from ner.spark.tagging.plan import Plan
from ner.storage import File, disk
from ner.storage.manifest import Record, Stored

INPUT = "/simulated/crawls/forum.example.org"


def night(name: str, count: int, output: str) -> None:
    def listing(_: str) -> list[File]:
        return [File(f"{INPUT}/{n // 1000}/viewtopic-{n}.html", 60_000, f'"{n:032x}"') for n in range(count)]

    def open_file(file: File) -> BinaryIO:
        return BytesIO(b"<p>A page</p>") if file.uri.startswith(INPUT) else disk.open_file(file)

    started, cpu = time.monotonic(), time.process_time()
    with patch.object(storage, "find", listing), patch.object(storage, "open", open_file):
        plan = Plan.make([INPUT], output, Settings())
        plan.inputs.review(plan.to_read)
    results = plan.results.save(plan.manifest)
    sent = sum(len(pickle.dumps(unit)) for unit in plan.due)

    done = dict(plan.current)
    for unit in plan.due[: (len(plan.units) + 1) // 2]:
        version = results.replace_part(unit.part, b"", None).version
        done[unit.part] = Stored(version, Record(unit.reading, plan.tagging))
    results.save(replace(plan.manifest, parts=done))

    manifest = storage.stat(results.manifest)
    assert manifest
    note = (
        f"{len(plan.due):,} of {len(plan.units):,} parts due, {sent / 1e6:.0f} MB of tasks, "
        f"manifest {manifest.size / 1e6:.0f} MB; {time.process_time() - cpu:.1f} s of CPU; "
        f"driver {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:,.0f} MB"
    )
    row(f"{name} {count:,} files", time.monotonic() - started, note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=1_000_000)
    count = parser.parse_args().files
    print("| Step | Time | |\n|---|---|---|", flush=True)
    with TemporaryDirectory() as output:
        for name in ("Planning", "Resuming"):
            with ProcessPoolExecutor(1) as driver:
                driver.submit(night, name, count, output).result()


if __name__ == "__main__":
    main()
