"""Web pages to posts."""
