"""The annotation pages, and the calls that the labeller makes. Offsets count code points."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Form, HTTPException, Path, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from ner.annotation.labels import Task
from ner.annotation.project import Project
from ner.training.evaluation import ALL
from ner.training.examples import Span
from ner.web import plots
from ner.web.pages import colour, download, page

_EXPORTS = {
    "jsonl": ("JSON Lines", "labels.jsonl"),
    "conll": ("CoNLL (IOB2)", "labels.conll"),
    "doccano": ("doccano", "labels.doccano.jsonl"),
}

pages = APIRouter(include_in_schema=False)
api = APIRouter(prefix="/api")


def _project(request: Request) -> Project:
    return request.app.state.project


def _account(request: Request) -> str:
    return request.state.account


Open = Annotated[Project, Depends(_project)]
Account = Annotated[str, Depends(_account)]
Number = Annotated[int, Path(ge=0, lt=2**63)]


class Mark(BaseModel):
    start: int
    end: int
    label: str


@pages.get("/label")
def label_page(request: Request, project: Open) -> Response:
    return page(request, "label.html", classes=project.labels.classes(), guidelines=project.guidelines())


@pages.get("/progress")
def progress_page(request: Request, project: Open) -> Response:
    # In this order, a round that ends meanwhile still counts as running, and the page loads again.
    status, history, classes = project.rounds.status(), project.rounds.history(), project.labels.classes()
    series = {
        name: points
        for name in (ALL, *classes)
        if (points := [(each.labels, each.scores[name].f) for each in history if name in each.scores])
    }
    return page(
        request,
        "progress.html",
        status=status,
        history=history,
        classes=classes,
        plot=plots.curves(series) if series else None,
        counts=project.labels.counts(),
        agreement=project.labels.agreement(),
    )


@pages.get("/project")
def project_page(request: Request, project: Open) -> Response:
    return page(request, "project.html", classes=project.labels.classes(), exports=_EXPORTS)


@pages.post("/rounds")
def retrain(project: Open) -> Response:
    project.rounds.start()
    return RedirectResponse("/progress", 303)


@pages.post("/classes")
def add_class(project: Open, name: Annotated[str, Form()] = "") -> Response:
    project.labels.add_class(name)
    return RedirectResponse("/project", 303)


@pages.get("/export/{format}")
def export(project: Open, format: str) -> Response:
    if format not in _EXPORTS:
        raise HTTPException(404, f"there is no format {format!r}; choose among {', '.join(_EXPORTS)}")
    return download(project.export(format), _EXPORTS[format][1])


@pages.get("/model")
def latest_model(project: Open) -> Response:
    return download(project.bundle(), "model.bundle")


@pages.get("/model/{number}")
def model(project: Open, number: Number) -> Response:
    return download(project.bundle(number), f"round-{number}.bundle")


@api.post("/next")
def next_sentence(
    project: Open, account: Account, besides: Annotated[tuple[int, ...], Body(embed=True)] = ()
) -> Any:
    """Hold the next sentence for this account. Null while there is none."""
    return _shown(project.next(account, besides))


@api.put("/sentences/{sentence}", status_code=204)
def save(
    project: Open, account: Account, sentence: Number, spans: Annotated[list[Mark], Body(embed=True)]
) -> None:
    """The label is on disk before this answers."""
    project.labels.save(account, sentence, [Span(mark.start, mark.end, mark.label) for mark in spans])


@api.post("/sentences/{sentence}/skip", status_code=204)
def skip(project: Open, account: Account, sentence: Number) -> None:
    project.labels.skip(account, sentence)


@api.get("/sentences/{sentence}/previous")
def previous(project: Open, account: Account, sentence: Number) -> Any:
    """The sentence that this account dealt with before that one. For 0, its latest."""
    return _shown(project.labels.back(account, sentence))


@api.post("/undo")
def undo(project: Open, account: Account) -> Any:
    """Withdraw this account's last save or skip, and give its sentence."""
    return _shown(project.labels.undo(account))


@api.get("/status")
def status(project: Open, account: Account) -> Any:
    """The counts, the classes with their colours, and the latest round."""
    counts, classes, history = project.labels.counts(), project.labels.classes(), project.rounds.history()
    return {
        "counts": counts._asdict(),
        "yours": counts.by_account.get(account, 0),
        "classes": {name: colour(name, classes) for name in classes},
        "round": project.rounds.status()._asdict(),
        "worse": history[-1].worse,
    }


def _shown(task: Task | None) -> dict[str, Any] | None:
    return task and task._asdict() | {"spans": [span._asdict() for span in task.spans]}
