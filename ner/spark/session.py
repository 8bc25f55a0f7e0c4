"""Starting Spark, and checking that Java and the executors are fit for the work."""

import logging
import os
import re
import shutil
import subprocess
import sys
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyspark
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from ner import storage
from ner.errors import TroubletagError

EXECUTOR_PACKAGES = ("ner", "numba", "numpy", "pyarrow", "pydantic", "orjson", "lxml")
INPUTS_PROBED = 10
LOG_SETTINGS = Path(__file__).with_name("log4j2.properties")
_REMOTE_FAULT = re.compile(r"^\s*ner\.[\w.]+\.(?:TroubletagError|Conflict): (.+)", re.MULTILINE)
# How Java's and Python's traces show that a machine has run short, and what to tell the user.
_SHORTAGES = {
    r"No space left on device|Disk quota exceeded|File too large": (
        "a disk for temporary files is full; free it, or point TMPDIR and SPARK_LOCAL_DIRS at another"
    ),
    r"MemoryError|Cannot allocate memory|Python worker exited unexpectedly": (
        "a worker ran out of memory or was killed; allow 1 GB for each core, or use fewer cores"
    ),
}


@contextmanager
def session(master: str | None = None, conf: Mapping[str, object] | None = None) -> Iterator[SparkSession]:
    """A Spark session for one job. One that is already running is used as it is, and left running.

    A `TroubletagError` on an executor, or a shortage of disk or memory, leaves the block as one line.
    """
    running = SparkSession.getActiveSession()
    spark = running or start(master, conf)
    try:
        yield spark
    except TroubletagError:
        raise
    except Exception as error:
        if _interrupted(error):
            raise KeyboardInterrupt from None
        if remote := _REMOTE_FAULT.search(str(error)):
            raise TroubletagError(remote[1]) from error
        for sign, advice in _SHORTAGES.items():
            if re.search(sign, str(error)):
                raise TroubletagError(f"{advice}, then run again") from error
        raise
    finally:
        if not running:
            spark.stop()


def _interrupted(error: BaseException | None) -> bool:
    """Ctrl-C breaks off the call to Java under way, and PySpark's tidying up then fails in its turn."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _interrupted(error.__context__))


def start(master: str | None = None, conf: Mapping[str, object] | None = None) -> SparkSession:
    """Start Spark on `master`, else as spark-submit says, else as `conf` says, else on all local cores."""
    # No job hands pandas objects to PySpark.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    logging.getLogger().addFilter(lambda record: "py4j" not in record.pathname)  # It raises what it logs.
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if submitted:
        SparkContext._ensure_initialized()  # Until then, SparkConf cannot see spark-submit's options.
    else:
        check_java()
    settings = SparkConf()
    for key, value in (conf or {}).items():
        settings.setIfMissing(key, str(value).lower() if isinstance(value, bool) else str(value))
    master = master or settings.get("spark.master") or "local[*]"
    if not submitted and not re.match(r"local|yarn$|\w+://", master):
        raise TroubletagError(
            f"the master cannot be {master!r}; give one such as local[4] or spark://host:7077"
        )
    settings.setMaster(master)

    local = master.startswith("local")
    if local:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ["PYSPARK_PYTHON"] = sys.executable
    for key, value in _defaults(submitted=submitted, local=local).items():
        settings.setIfMissing(key, value)
    try:
        return SparkSession.builder.config(conf=settings).getOrCreate()
    except (Py4JJavaError, PySparkException) as error:
        cause = error.java_exception if isinstance(error, Py4JJavaError) else error
        reason = str(cause).splitlines()[0]
        raise TroubletagError(
            f"Spark did not start on {master}; check --master and [spark]: {reason}"
        ) from error


def _defaults(*, submitted: bool, local: bool) -> dict[str, str]:
    defaults = {"spark.app.name": "troubletag", "spark.ui.showConsoleProgress": "false"}
    java_options = f"-Dlog4j2.configurationFile={LOG_SETTINGS.as_uri()}"
    if local:
        defaults["spark.driver.host"] = defaults["spark.driver.bindAddress"] = "127.0.0.1"
        defaults["spark.ui.enabled"] = "false"
        # The JVM only hands out tasks, so its optimising compiler would take cores from Python for nothing.
        java_options += " -XX:TieredStopAtLevel=1"
    if submitted:
        return defaults | {"spark.log.level": "WARN"}
    return defaults | {"spark.driver.defaultJavaOptions": java_options}


def check_java() -> None:
    """Refuse, in one sentence, a Java that this Spark cannot run on."""
    oldest = 8 if pyspark.__version__.startswith("3.") else 17
    advice = "install Java 17 (such as the package openjdk-17-jre-headless) or point JAVA_HOME at it."
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(Path(home, "bin", "java") if home else "java")
    if not java:
        raise TroubletagError(f"Spark needs Java and there is none in {home or 'the PATH'}: {advice}")
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "(?:1\.)?(\d+)', answer.stderr)
    if not version:
        raise TroubletagError(f"Spark needs Java and {java} does not run: {advice}")
    if not oldest <= int(version[1]) <= _newest_java():
        raise TroubletagError(f"Spark {pyspark.__version__} does not run on Java {version[1]}: {advice}")


def _newest_java() -> float:
    # Java 23 disabled a call that the Hadoop inside older Sparks makes.
    return 22 if pyspark.__version__.startswith(("3.", "4.0.", "4.1.")) else float("inf")


def check_executors(spark: SparkSession, output: str, inputs: Sequence[str] = ()) -> None:
    """Before any work: executors have the packages, and see the same `output` folder and input files."""
    marker = storage.join(storage.resolve(output), f"_probe-{uuid.uuid4().hex}")
    inputs = inputs[:: len(inputs) // INPUTS_PROBED + 1]
    packages = EXECUTOR_PACKAGES + (("boto3",) if any(map(storage.is_s3, [output, *inputs])) else ())

    # Nested, so that it travels by value and runs even where this package is missing.
    def probe(_: int) -> str | None:
        from importlib import import_module
        from importlib.util import find_spec

        if missing := [name for name in packages if not find_spec(name)]:
            return f"an executor cannot import {', '.join(missing)}; install troubletag on every worker"
        try:
            unseen = [uri for uri in (marker, *inputs) if not import_module("ner.storage").stat(uri)]
        except Exception as error:
            return f"on an executor: {error}"
        if unseen:
            place = output if unseen[0] == marker else unseen[0]
            return f"an executor cannot see {place}; use s3:// or a folder that every worker mounts"
        return None

    context = spark.sparkContext
    storage.write(marker, b"")
    try:
        faults = context.parallelize(range(context.defaultParallelism)).map(probe).collect()
    finally:
        storage.delete(marker)
    if fault := next(filter(None, faults), None):
        raise TroubletagError(fault)
