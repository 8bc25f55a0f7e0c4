"""What the benchmarks of the tag job share: inputs that are made once, and measuring a whole command."""

import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
import pyarrow.dataset

TROUBLETAG = [sys.executable, "-m", "ner"]


class Usage(NamedTuple):
    """`megabytes` has the peak of the driver, of the JVM and of the largest worker."""

    seconds: float
    cpu_seconds: float
    megabytes: dict[str, float]

    def __str__(self) -> str:
        peaks = ", ".join(f"{role} {peak:,.0f} MB" for role, peak in self.megabytes.items())
        return f"{self.cpu_seconds:,.1f} s of CPU ({self.cpu_seconds / self.seconds:.2f} cores); {peaks}"


@contextmanager
def inputs_folder(kept: Path | None) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        yield kept or Path(scratch)


def made(folder: Path, write: Callable[[Path], object]) -> Path:
    """`folder`, filled by `write` unless an earlier run has done so."""
    if not folder.exists():
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        write(draft)
        draft.rename(folder)
    return folder


def size_of(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.rglob('*.*')) / 1e6:,.0f} MB"


def row(what: str, seconds: float, note: object = "") -> None:
    print(f"| {what} | {seconds:,.2f} s | {note} |", flush=True)


def tag(what: str, source: Path, *, cores: int = 2, attributes: str = "off") -> Usage:
    """Run `troubletag tag` into a new folder, and print its row."""
    with TemporaryDirectory() as output:
        options = ["--output", output, "--master", f"local[{cores}]", "--attributes", attributes]
        usage = measure([*TROUBLETAG, "tag", str(source), *options], cores)
        posts = Path(output, "posts")
        count, parts = pyarrow.dataset.dataset(posts).count_rows(), len(list(posts.glob("*.parquet")))
        sizes = f"{size_of(source)} in, {size_of(posts)} out in {parts:,} parts"
    row(what, usage.seconds, f"{count:,} posts, {sizes}; {usage}")
    return usage


def measure(command: list[str], cores: int = 2) -> Usage:
    """Samples the process tree, as Spark's workers outlive their parents and so escape `getrusage`.

    The command is held to `cores`, or else the JVM would borrow others. That needs Linux.
    """
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    cpu: dict[int, float] = {}
    peaks: Counter[str] = Counter()
    with TemporaryFile("w+") as log:
        started = time.monotonic()
        driver = psutil.Popen(
            command, stdout=DEVNULL, stderr=log, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        while driver.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                for process in (driver, *driver.children(recursive=True)):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
                    role = "driver" if process is driver else "JVM" if process.name() == "java" else "worker"
                    peaks[role] = max(peaks[role], process.memory_info().rss)
                driver.wait(0.1)
        seconds = time.monotonic() - started
        if driver.wait():
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
    return Usage(seconds, sum(cpu.values()), {role: peak / 1e6 for role, peak in peaks.items()})
