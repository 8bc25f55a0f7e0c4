"""The shell examples in the manual's page on serving, run against the real server."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "serving.md").read_text()
LINES = "".join(re.findall(r"(?s)```sh\n(.*?)```", MANUAL)).splitlines()


@pytest.fixture
def examples(forum_db, tmp_path, monkeypatch):
    """Gives the manual's commands that start with these words, in a folder that has `posts.db`."""
    monkeypatch.chdir(tmp_path)
    Path("posts.db").symlink_to(forum_db)
    return lambda start: [shlex.split(line, comments=True) for line in LINES if line.startswith(start)]


def curl(command, server):
    """The server stands where the manual has port 8000, or a proxy."""
    aimed = [re.sub(r"^https?://[^/]+", server.url, word) for word in command]
    assert aimed[-1].startswith(f"{server.url}/")
    return subprocess.run([*aimed, "--fail", "--noproxy", "*"], check=True, capture_output=True).stdout


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_api_answers_with_and_without_a_login(examples, start, password):
    (open_to_all, behind_a_proxy), (search, log_in, search_again) = (
        examples("troubletag serve"),
        examples("curl"),
    )
    assert json.loads(curl(search, start(*open_to_all[1:])))["hits"][0]["title"].startswith("Wifi drops")

    [add_account] = examples("troubletag account")
    subprocess.run([sys.executable, "-m", "ner", *add_account[1:]], input=password, text=True, check=True)
    Path("password.txt").write_text(password)
    curl(log_in, server := start(*behind_a_proxy[1:]))
    assert json.loads(curl(search_again, server))["hits"]
