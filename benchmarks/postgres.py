"""A throwaway PostgreSQL cluster on loopback, for the benchmarks and the tests."""

import os
import shutil
import socket
import subprocess
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

PASSWORD = "only-for-tests"


def programs() -> Path | None:
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).parent if found else None


@contextmanager
def cluster(*settings: str) -> Iterator[Callable[[], str]]:
    """Yields a function that gives the URL of a new, empty schema, which is far lighter than a database."""
    user = "nobody" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"

    def new_database() -> str:
        name = f"s_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE SCHEMA {name}")
        return f"{server}/postgres?options=-csearch_path%3D{name}"

    with TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [f"{programs()}/{program}", "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        run(
            "initdb",
            "-U",
            "tester",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        options = f"port={port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings
        run("pg_ctl", "start", "-l", "log", "-o", " ".join(f"-c {option}" for option in options))
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
