"""A standalone Spark cluster, MinIO and the packed environment, all on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import time
import venv
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil
import pyspark
import pytest

PROJECT = Path(__file__).parents[2]
PATIENCE_SECONDS = 900


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


def answers(url):
    with suppress(OSError), urlopen(url):
        return True
    return False


class Process(psutil.Popen):
    """Logs to a file, and is killed with all that it has started."""

    def __init__(self, log, command, environment):
        with log.open("ab") as output:
            options = {"stdout": output, "stderr": output, "cwd": log.parent, "start_new_session": True}
            super().__init__([*map(str, command)], env=environment, **options)

    def kill_all(self):
        if self.poll() is None:
            for child in self.children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()


class Minio:
    def __init__(self, folder, port):
        self.folder, self.address = folder, f"127.0.0.1:{port}"
        self.program = os.environ.get("MINIO") or shutil.which("minio")
        assert self.program, "MinIO is needed: put conda-forge's minio-server on PATH, or its path in MINIO"

    def start(self):
        environment = {
            "HOME": str(self.folder),
            "PATH": os.defpath,
            "MINIO_ROOT_USER": os.environ["AWS_ACCESS_KEY_ID"],
            "MINIO_ROOT_PASSWORD": os.environ["AWS_SECRET_ACCESS_KEY"],
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
        }
        command = [self.program, "server", self.folder / "data", "--address", self.address]
        self.process = Process(self.folder / "minio.log", command, environment)
        wait_until(
            lambda: self.process.poll() is not None or answers(f"http://{self.address}/minio/health/cluster")
        )
        assert self.process.poll() is None, f"MinIO did not start; see {self.folder}/minio.log"

    def stop(self):
        self.process.kill_all()


class Cluster:
    """A master and two workers of one core each, whose Python has no packages at all."""

    def __init__(self, folder, archive):
        self.folder, self.archive, self.port = folder, archive, free_port()
        self.master, self.workers = f"spark://127.0.0.1:{self.port}", []
        self.home = folder / "spark"  # Workers write to it, so it is not the installed one.
        self.home.mkdir()
        for name in ("bin", "jars", "python"):
            (self.home / name).symlink_to(Path(pyspark.__file__).with_name(name))
        venv.create(folder / "bare", symlinks=True)
        kept = {name: value for name, value in os.environ.items() if name.startswith(("AWS_", "JAVA_HOME"))}
        self.environment = kept | {
            "PATH": os.pathsep.join(
                [f"{folder}/bare/bin", str(Path(shutil.which("java")).parent), os.defpath]
            ),
            "HOME": str(folder),
            "SPARK_HOME": str(self.home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(folder / "scratch"),
            "SPARK_SCALA_VERSION": "2.12" if pyspark.__version__.startswith("3.") else "2.13",
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",  # Short-lived JVMs start sooner.
        }
        with tarfile.open(archive) as packed:  # The driver, too, has nothing else.
            packed.extractall(folder / "driver", filter="data")

    def daemon(self, name, *arguments):
        command = [
            self.home / "bin" / "spark-class",
            f"org.apache.spark.deploy.{name}",
            "--host",
            "127.0.0.1",
        ]
        return Process(
            self.folder / "daemons.log", [*command, "--webui-port", 0, *arguments], self.environment
        )

    @contextmanager
    def running(self):
        with ExitStack() as stack:
            stack.callback(self.daemon("master.Master", "--port", self.port).kill_all)
            for number in range(2):
                options = "--cores", 1, "--memory", "2g", "--work-dir", self.folder / f"worker-{number}"
                self.workers.append(self.daemon("worker.Worker", *options, self.master))
                stack.callback(self.workers[-1].kill_all)
            wait_until(
                lambda: (self.folder / "daemons.log").read_text().count("Successfully registered") == 2
            )
            yield self

    @contextmanager
    def submit(self, *arguments):
        """As in the recipe of docs/cluster.md."""
        command = [self.home / "bin" / "spark-submit", "--master", self.master]
        command += ["--archives", f"{self.archive}#environment"]
        for setting in (
            "spark.pyspark.python=./environment/python",
            f"spark.pyspark.driver.python={self.folder}/driver/python",
            "spark.driver.host=127.0.0.1",
            "spark.ui.enabled=false",
        ):
            command += ["--conf", setting]
        job = Process(self.log, [*command, PROJECT / "jobs" / "tag.py", *arguments], self.environment)
        try:
            yield job
        finally:
            job.kill_all()

    @property
    def log(self):
        return self.folder / "jobs.log"

    def executors(self):
        return [child for worker in self.workers for child in worker.children() if child.name() == "java"]


@pytest.fixture
def until():
    return wait_until


@pytest.fixture(scope="session")
def minio(s3_port, tmp_path_factory):
    os.environ["AWS_SECRET_ACCESS_KEY"] = "only-for-tests"  # MinIO wants eight characters.
    server = Minio(tmp_path_factory.mktemp("minio"), s3_port)
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def cluster(minio, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    archive = Path(os.environ.get("ARCHIVE") or folder / "environment.tar.gz").resolve()
    if not archive.exists():
        subprocess.run([sys.executable, PROJECT / "deploy" / "pack.py", "--output", archive], check=True)
    with Cluster(folder, archive).running() as running:
        yield running
    for name in ("driver", "scratch", "worker-0", "worker-1"):  # Gigabytes of unpacked copies.
        shutil.rmtree(folder / name, ignore_errors=True)
