-- docs/database.md explains each table. An engine fills in the types that stand in braces.

CREATE TABLE troubletag_schema (version integer PRIMARY KEY);

CREATE TABLE posts (
    post_id {row_id} PRIMARY KEY,
    source {key} NOT NULL,
    id {key} NOT NULL,
    thread {key} NOT NULL,
    stated_thread {key},
    parent {key},
    accepted_id {key},
    role text,
    created {time},
    updated {time},
    input {key} NOT NULL,
    text_md5 {key} NOT NULL,
    model text,
    url text,
    title text,
    kept {json},
    text text NOT NULL
);

CREATE TABLE threads (
    post_id {row_id} PRIMARY KEY,
    source {key} NOT NULL,
    thread {key} NOT NULL,
    title text,
    url text,
    created {time},
    posts integer NOT NULL,
    accepted_id {key},
    has_fix boolean NOT NULL
);

CREATE TABLE mentions (
    post_id bigint NOT NULL,
    field text NOT NULL,
    start integer NOT NULL,
    stop integer NOT NULL,
    text text NOT NULL,
    label {key} NOT NULL,
    confidence real NOT NULL,
    name {key} NOT NULL,
    version {key}
);

CREATE TABLE attribute_values (
    post_id bigint NOT NULL,
    start integer NOT NULL,
    stop integer NOT NULL,
    text {key} NOT NULL,
    attribute {key} NOT NULL,
    confidence real NOT NULL,
    signature {key}
);

CREATE TABLE entities (
    name {key} NOT NULL,
    label {key} NOT NULL,
    mentions bigint NOT NULL,
    posts bigint NOT NULL,
    PRIMARY KEY (name, label)
);

CREATE TABLE sources (
    source {key} PRIMARY KEY,
    posts bigint NOT NULL,
    threads bigint NOT NULL
);

CREATE TABLE post_terms (
    post_id {row_id} PRIMARY KEY,
    terms {key} NOT NULL
);

-- How many posts hold each term.
CREATE TABLE vocabulary (
    term {key} PRIMARY KEY,
    posts bigint NOT NULL
);

CREATE TABLE parts (
    part_id {row_id} PRIMARY KEY,
    folder {key} NOT NULL,
    number integer NOT NULL,
    version text NOT NULL
);

CREATE TABLE shadowed (
    post_id {row_id} PRIMARY KEY,
    source {key} NOT NULL,
    id {key} NOT NULL,
    updated {time},
    input {key} NOT NULL,
    text_md5 {key} NOT NULL
);
CREATE INDEX shadowed_by_key ON shadowed (source, id);

-- An empty id stands for the whole source.
CREATE TABLE forgotten (
    source {key} NOT NULL,
    id {key} NOT NULL,
    PRIMARY KEY (source, id)
);
