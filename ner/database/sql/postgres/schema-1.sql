-- How many posts hold each term, which GIN cannot tell. The names are those of SQLite's fts5vocab.
CREATE TABLE vocabulary (
    term {key} PRIMARY KEY,
    doc bigint NOT NULL
);
