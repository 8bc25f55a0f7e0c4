"""The troubleshooting database, in SQLite or PostgreSQL: loading it, forgetting posts, and reading it."""

from ner.database.connection import DatabaseFault
from ner.database.database import Database
from ner.database.forgetting import forget
from ner.database.loading import Loaded, load
from ner.database.records import Facets, Filters, Found, Hit, Name, Overview, Post, Profile, Thread

__all__ = [
    "Database",
    "DatabaseFault",
    "Facets",
    "Filters",
    "Found",
    "Hit",
    "Loaded",
    "Name",
    "Overview",
    "Post",
    "Profile",
    "Thread",
    "forget",
    "load",
]
