"""Times the tag job, and measures its workers' memory: tag_job.py INPUT... [--master local[2]]"""

import argparse
import resource
import sys
import tempfile
import time

from ner.spark.session import session
from ner.spark.tagging.job import tag_corpus
from ner.spark.tasks import run


def peak_megabytes(_: object = None) -> float:
    time.sleep(0.05)  # Long enough for every worker to be asked.
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--master")
    arguments = parser.parse_args()

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as output, session(arguments.master) as spark:
        print(f"Spark's start    {time.monotonic() - started:8.1f} s")
        first = tag_corpus(arguments.inputs, output)
        rate = first.totals.posts / first.seconds
        print(f"First run        {first.seconds:8.1f} s  {first.totals.posts:,} posts, {rate:,.0f} a second")
        again = tag_corpus(arguments.inputs, output)
        print(f"Unchanged rerun  {again.seconds:8.1f} s  {again.parts_written} parts written")
        workers = run(spark, peak_megabytes, range(8 * spark.sparkContext.defaultParallelism))
        print(f"Largest worker   {max(workers):8.0f} MB")
        print(f"Driver           {peak_megabytes():8.0f} MB")


if __name__ == "__main__":
    main()
