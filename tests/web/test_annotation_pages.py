import json

import lxml.html
import pytest

from ner.annotation.rounds import Point, Rounds
from ner.bundle import Bundle
from ner.training.evaluation import Score

TEXT = "İ 🔥 my\r\nDell\u00a0runs btrfs"
DELL = {"start": 8, "end": 12, "label": "VENDOR"}


@pytest.fixture
def client(client_of, project):
    return client_of("ada", project=project)


def page_of(client, path):
    return lxml.html.fromstring(client.get(path).text)


def test_a_label_with_a_new_class_is_saved_with_its_account_and_exported(client, queue):
    queue(TEXT)
    client.post("/classes", data={"name": "file system"})
    task = client.post("/api/next").json()
    spans = [DELL, {"start": 18, "end": 23, "label": "FILE_SYSTEM"}]

    assert task["text"] == TEXT
    assert [8, 12] in task["tokens"]
    assert client.put(f"/api/sentences/{task['id']}", json={"spans": spans}).status_code == 204

    status = client.get("/api/status").json()
    assert (status["yours"], status["classes"]["FILE_SYSTEM"]) == (1, "c4")
    links = page_of(client, "/project").xpath("//a[starts-with(@href, '/export')]/@href")
    lines, conll, doccano = (client.get(link).text for link in links)
    assert json.loads(lines).items() >= {"text": TEXT, "entities": spans, "account": "ada"}.items()
    assert conll.split()[-2:] == ["btrfs", "B-FILE_SYSTEM"]
    assert [label for _, _, label in json.loads(doccano)["label"]] == ["VENDOR", "FILE_SYSTEM"]


def test_two_people_get_different_sentences(client, client_of, project):
    first = client.post("/api/next").json()["id"]
    ahead = client.post("/api/next", json={"besides": [first]}).json()["id"]
    other = client_of("bob", project=project).post("/api/next").json()["id"]

    assert len({first, ahead, other}) == 3
    assert client.post("/api/next").json()["id"] == first


def test_going_back_changes_nothing_and_undo_withdraws(client, queue, project):
    queue(TEXT, "Another one.")
    saved = client.post("/api/next").json()["id"]
    client.put(f"/api/sentences/{saved}", json={"spans": [DELL]})
    skipped = client.post("/api/next").json()["id"]
    client.post(f"/api/sentences/{skipped}/skip")

    assert client.get(f"/api/sentences/{skipped}/previous").json()["spans"] == [DELL]
    assert project.labels.counts()[:3] == (1, 0, 1)
    assert [client.post("/api/undo").json()["id"] for _ in range(2)] == [skipped, saved]
    assert client.post("/api/undo").json() is None
    assert project.labels.labelled() == []


@pytest.mark.parametrize(
    "spans", [[DELL, DELL], [DELL | {"end": 99}], [DELL | {"start": -1}], [DELL | {"label": "X"}], [{}], None]
)
def test_a_bad_label_is_refused_with_a_reason(client, queue, project, spans):
    queue(TEXT)

    response = client.put(f"/api/sentences/{client.post('/api/next').json()['id']}", json={"spans": spans})

    assert response.status_code == 400
    assert response.json()["error"]
    assert project.labels.labelled() == []


def test_guidelines_stay_text(client, project, awkward):
    (project.store.folder / "guidelines.txt").write_text(awkward.markup)

    assert page_of(client, "/label").xpath("string(//dialog/div)") == awkward.markup


def test_a_failed_round_says_why_and_leaves_the_model(client, project):
    before = client.get("/model").content

    client.post("/rounds")  # There is nothing to learn from yet.
    status = project.rounds.wait()

    page = page_of(client, "/progress")
    assert status.state == "failed"
    assert status.error in page.xpath("string(//p[@class='notice bad'])")
    assert page.xpath("string(//pre)") == status.log
    assert client.get("/model").content == client.get("/model/0").content == before
    assert Bundle.from_bytes(before).id == project.base().id
    assert "made no model" in client.get("/model/1").text


def test_a_worse_model_is_announced_and_each_class_is_plotted(client, monkeypatch):
    good, bad = Score(9, 10, 10), Score(5, 10, 10)
    history = [
        Point(0, 0, {"VENDOR": good, "all": good}, worse=False),
        Point(1, 100, {"VENDOR": bad, "PLATFORM": bad, "all": bad}, worse=True),
    ]
    monkeypatch.setattr(Rounds, "history", lambda _: history)

    page = page_of(client, "/progress")

    assert "round 1 is worse" in page.xpath("string(//p[@class='notice'])")
    assert page.xpath("//g[@class='curve c3']/circle/title/text()") == [
        "Vendor: F 90.0 at 0",
        "Vendor: F 50.0 at 100",
    ]
    assert len(page.xpath("//g")) == 3
    assert client.get("/api/status").json()["worse"]
