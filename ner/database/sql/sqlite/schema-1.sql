-- The terms are already split and stemmed, so only a space may part them.
CREATE VIRTUAL TABLE post_index USING fts5 (
    terms,
    content = post_terms, content_rowid = post_id,
    detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '.+#@=_'"
);
CREATE VIRTUAL TABLE post_index_terms USING fts5vocab (post_index, row);
