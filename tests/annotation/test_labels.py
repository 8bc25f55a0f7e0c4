from concurrent.futures import ThreadPoolExecutor

import pytest

from ner.annotation import labels as module
from ner.annotation.pool import Sentence
from ner.errors import TroubletagError
from ner.training.examples import Span


def label_all(labels, account):
    done = []
    while task := labels.lease(account):
        labels.save(account, task.id, task.spans)
        done.append(task.id)
    return done


def test_a_task_shows_its_post_and_the_guesses(project):
    tasks = []
    while task := project.labels.lease("a", [each.id for each in tasks]):
        tasks.append(task)
    assert len(tasks) == 16
    for task in tasks:
        post = task.before + task.text + task.after
        assert post.startswith("My ") and post.count(".") in (2, 3) and task.title == "Help"
        assert "".join(task.text[start:end] for start, end in task.tokens) == task.text.replace(" ", "")
    assert any(task.spans for task in tasks)
    assert project.labels.lease("a") == tasks[0]


def test_people_share_only_the_set_part(project):
    with ThreadPoolExecutor(3) as pool:
        done = [each for own in pool.map(label_all, [project.labels] * 3, "abc") for each in own]
    done += label_all(project.labels, "d")
    assert (len(set(done)), len(done)) == (16, 19)
    assert project.labels.agreement().sentences == 3
    assert project.labels.counts()[:4] == (10, 6, 0, 0)


def test_a_lease_runs_out(project, monkeypatch):
    monkeypatch.setattr(module, "LEASE_SECONDS", -1)
    abandoned = {project.labels.lease("a").id, project.labels.lease("b").id}
    assert len(abandoned) == 1 and abandoned < set(label_all(project.labels, "c"))


def test_agreement_and_the_later_label_counts(project):
    task = project.labels.lease("a")
    project.labels.save("a", task.id, [Span(0, 2, "VENDOR"), Span(3, 5, "PLATFORM")])
    project.labels.save("b", task.id, [Span(0, 2, "VENDOR")])
    assert project.labels.agreement().scores["all"].f == pytest.approx(2 / 3)
    [settled] = project.labels.labelled()
    assert (settled.account, settled.example.spans) == ("b", [Span(0, 2, "VENDOR")])


def test_skip_back_and_undo(project):
    labels, mark = project.labels, [Span(0, 2, "VENDOR")]
    assert labels.undo("a") is None and labels.back("a") is None
    first = labels.lease("a")
    labels.save("a", first.id, mark)
    second = labels.lease("a")
    labels.skip("a", second.id)
    third = labels.lease("a")
    assert labels.counts().skipped == 1

    assert labels.back("a", third.id) == second
    assert labels.back("a", second.id) == first._replace(spans=mark, saved=True)
    labels.save("a", first.id, [])
    assert labels.back("a", first.id) is None  # Mending a label does not move it in the history.
    assert labels.back("b") is None

    assert labels.undo("a") == first._replace(spans=mark, saved=True)
    assert labels.undo("a") == second
    assert labels.undo("a") == first._replace(spans=mark)
    assert labels.labelled() == [] and labels.lease("a").id == first.id


@pytest.mark.parametrize("text", ["🔥 Dell", "hi\r\nDell", "my\u00a0Dell", "İ Dell", "\0 Dell"])
def test_offsets_count_code_points(project, text):
    project.enqueue([Sentence(text)])
    task = project.labels.lease("a", besides=range(17))
    start, end = task.tokens[-1]
    project.labels.save("a", task.id, [Span(start - 1, end, "VENDOR")])
    assert task.text == text and text[start:end] == "Dell"
    assert project.labels.back("a").spans == [Span(start, end, "VENDOR")]


@pytest.mark.parametrize(
    ("sentence", "spans", "message"),
    [
        (1, [Span(0, 2, "COLOUR")], "no class 'COLOUR'"),
        (1, [Span(0, 5, "VENDOR"), Span(3, 8, "VENDOR")], "overlaps"),
        (1, [Span(0, 500, "VENDOR")], "outside"),
        (2**70, [], "no sentence"),
    ],
)
def test_a_bad_label_is_refused(project, sentence, spans, message):
    with pytest.raises(TroubletagError, match=message):
        project.labels.save("a", sentence, spans)
    assert project.labels.labelled() == []


def test_classes(project):
    assert project.labels.add_class(" file system") == project.labels.add_class("File-System")
    assert project.labels.classes() == ["APPLICATION", "PLATFORM", "HARDWARE", "VENDOR", "FILE_SYSTEM"]
    with pytest.raises(TroubletagError, match="cannot name a class"):
        project.labels.add_class("<b>")
