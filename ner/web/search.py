"""The search pages, and the same answers as JSON."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, BeforeValidator, Field

from ner.database import Database, Filters, Found, Profile, Thread
from ner.database.ranking import CANDIDATES
from ner.web import plots
from ner.web.pages import download, link, page
from ner.web.spreadsheet import hits_as_csv

POSTS_A_PAGE = 100
_LAST_PAGE = 100_000

pages = APIRouter(include_in_schema=False)
api = APIRouter(prefix="/api")

Day = Annotated[date | None, BeforeValidator(lambda day: day or None)]  # A form sends "" for no date.


class Search(BaseModel):
    q: str = ""
    entity: list[str] = Field(default=[])
    version: str = ""
    source: list[str] = Field(default=[])
    since: Day = None
    until: Day = None
    has_fix: bool = False
    page: int = Field(default=1, ge=1, le=_LAST_PAGE)
    limit: int = Field(default=10, ge=1, le=100)

    @property
    def filters(self) -> Filters:
        entities, sources = tuple(filter(None, self.entity)), tuple(filter(None, self.source))
        return Filters(entities, self.version or None, sources, self.since, self.until, self.has_fix)

    def link(self, path: str = "/search", /, **changes: Any) -> str:
        """To this search with `changes`, on its first page unless they say otherwise."""
        return link(path, **self.model_dump(exclude_defaults=True, exclude={"page"}) | changes)

    def toggle(self, field: str, value: str) -> str:
        chosen = getattr(self, field)
        changed = [each for each in chosen if each != value] if value in chosen else [*chosen, value]
        return self.link(**{field: changed})


def _database(request: Request) -> Database:
    return request.app.state.database


Db = Annotated[Database, Depends(_database)]
Asked = Annotated[Search, Query()]
PageNumber = Annotated[int, Query(ge=1, le=_LAST_PAGE, alias="page")]


def _found(db: Db, search: Asked) -> Found:
    offset = (search.page - 1) * search.limit
    return db.search(search.q, search.filters, limit=search.limit, offset=offset, facets=True)


def _thread(db: Db, source: str = "", thread: str = "", number: PageNumber = 1) -> Thread:
    if found := db.thread(source, thread, limit=POSTS_A_PAGE, offset=(number - 1) * POSTS_A_PAGE):
        return found
    raise HTTPException(404, f"there is no thread {thread!r} in {source!r}")


def _profile(db: Db, name: str, label: str | None = None) -> Profile:
    if found := db.entity(name, label):
        return found
    raise HTTPException(404, f"no post mentions {name!r}")


@pages.get("/")
def home_page(request: Request, db: Db) -> Response:
    return page(request, "home.html", overview=db.overview())


@pages.get("/search")
def search_page(request: Request, db: Db, search: Asked) -> Response:
    return page(request, "search.html", search=search, found=_found(db, search))


@pages.get("/search.csv")
def search_as_csv(db: Db, search: Asked) -> Response:
    return download(hits_as_csv(db.search(search.q, search.filters, limit=CANDIDATES).hits), "threads.csv")


@pages.get("/thread")
def thread_page(
    request: Request, thread: Annotated[Thread, Depends(_thread)], number: PageNumber = 1
) -> Response:
    more = number * POSTS_A_PAGE < thread.post_count
    return page(request, "thread.html", thread=thread, number=number, more=more)


@pages.get("/entity")
def entity_page(request: Request, profile: Annotated[Profile, Depends(_profile)]) -> Response:
    plot = plots.timeline(profile.months) if profile.months else None
    return page(request, "entity.html", profile=profile, plot=plot)


@api.get("/overview")
def overview(db: Db) -> Any:
    """The database's size, its sources and its commonest entities."""
    return plain(db.overview())


@api.get("/search")
def search(found: Annotated[Found, Depends(_found)]) -> Any:
    """One page of ranked threads, with facets."""
    return plain(found)


@api.get("/thread")
def thread(found: Annotated[Thread, Depends(_thread)]) -> Any:
    """One page of a thread's posts, with their entities and attribute values."""
    return plain(found)


@api.get("/entity")
def entity(found: Annotated[Profile, Depends(_profile)]) -> Any:
    """An entity's versions, errors, neighbours and mentions by month."""
    return plain(found)


def plain(record: Any) -> Any:
    """Records become objects, where JSON would make them arrays."""
    if hasattr(record, "_asdict"):
        return {field: plain(value) for field, value in record._asdict().items()}
    return [plain(each) for each in record] if isinstance(record, list | tuple) else record
