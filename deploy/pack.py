"""Packs troubletag and its libraries for `spark-submit --archives`.

    .venv/bin/python deploy/pack.py [--output dist/environment.tar.gz] [--extras postgres]

Run it on the workers' kind of machine, with the Python that will run the driver: it takes the versions of
the libraries from there. Workers then need only Spark, Java and a Python of the same minor version.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).resolve().parents[1]

# Spark puts its own pyspark on PYTHONPATH. With -S, nothing that the worker has installed gets mixed in.
LAUNCHER = f"""#!/bin/sh
PYTHONPATH="$(cd "$(dirname "$0")" && pwd)/packages${{PYTHONPATH:+:$PYTHONPATH}}"
export PYTHONPATH
exec "${{TROUBLETAG_PYTHON:-python3.{sys.version_info.minor}}}" -S "$@"
"""

WARM_UP = """
import boto3, ner.database, ner.settings, pyarrow
ner.load().tag_arrow_with_attributes(pyarrow.array(["Firefox 115 crashes on Ubuntu 22.04: 'no such file'."]))
"""


def install(packages: Path, extras: list[str], scratch: Path) -> None:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    needed = project["dependencies"] + [
        each for extra in extras for each in project["optional-dependencies"][extra]
    ]
    versions = scratch / "versions.txt"
    versions.write_text("\n".join({f"{each.name}=={each.version}" for each in distributions()}))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", str(packages)]
    libraries = [each for each in needed if not each.startswith("pyspark")]
    subprocess.run([*pip, "--constraint", str(versions), *libraries], check=True)
    shutil.copytree(PROJECT / "ner", packages / "ner", ignore=shutil.ignore_patterns("__pycache__"))


def warm_up(folder: Path) -> None:
    """Compile the kernels here, once, and not in every executor of every run."""
    for path in folder.rglob("*.py"):  # Numba's cache notes each file's time, and tar may round it.
        os.utime(path, (int(path.stat().st_mtime),) * 2)
    environment = {"PATH": os.environ["PATH"], "TROUBLETAG_PYTHON": sys.executable}
    subprocess.run([folder / "python", "-c", WARM_UP], cwd=folder, env=environment, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--output", type=Path, default=Path("dist/environment.tar.gz"))
    parser.add_argument("--extras", nargs="*", default=["postgres"], help="postgres, unless given")
    arguments = parser.parse_args()

    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "environment")
        install(folder / "packages", arguments.extras, Path(scratch))
        (folder / "python").write_text(LAUNCHER)
        (folder / "python").chmod(0o755)
        warm_up(folder)
        with tarfile.open(Path(scratch, "packed"), "w:gz", compresslevel=1) as archive:
            for path in folder.iterdir():
                archive.add(path, path.name)
        arguments.output.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(Path(scratch, "packed"), arguments.output)
    print(f"{arguments.output}: {arguments.output.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
