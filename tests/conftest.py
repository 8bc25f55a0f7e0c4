import os
import socket
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.register_profile("fuzz", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared_data") and not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")


@pytest.fixture(scope="session")
def shared_data():
    return SHARED_DATA


@pytest.fixture(scope="session", autouse=True)
def s3_port():
    """Aim every S3 client at loopback, before any JVM starts: executors inherit this environment."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AWS_ACCESS_KEY_ID="testing",
        AWS_SECRET_ACCESS_KEY="testing",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        SPARK_LOCAL_IP="127.0.0.1",
    )
    return port


@pytest.fixture(scope="session")
def s3(s3_port):
    """A boto3 client of moto's S3 server."""
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", s3_port, verbose=False)
    server.start()
    yield boto3.client("s3")
    server.stop()


@pytest.fixture
def bucket(s3):
    """The URI of a new, empty bucket."""
    name = f"test-{uuid.uuid4().hex}"
    s3.create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    """The URI of an empty folder. The test runs twice: on disk and on S3."""
    return str(tmp_path) if request.param == "disk" else request.getfixturevalue("bucket")


@pytest.fixture(scope="session")
def spark(s3_port):
    """One local session for all tests. Jobs run in this process use it and leave it running."""
    from ner.spark.session import session

    with session("local[2]", {"spark.sql.shuffle.partitions": 2}) as running:
        yield running


@pytest.fixture(scope="session")
def new_postgres():
    """A function that gives the URL of a new, empty database, in a cluster of the tests' own."""
    from benchmarks.postgres import cluster, programs

    if not programs():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    with cluster("fsync=off") as new_database:
        yield new_database


@pytest.fixture
def postgres(new_postgres):
    return new_postgres()
