-- These follow the first load's rows, as building an index is quicker than keeping it up.

CREATE UNIQUE INDEX IF NOT EXISTS posts_by_key ON posts (source, id);
CREATE INDEX IF NOT EXISTS posts_by_thread ON posts (source, thread);
CREATE INDEX IF NOT EXISTS posts_by_parent ON posts (source, parent) WHERE parent IS NOT NULL;
CREATE INDEX IF NOT EXISTS mentions_by_post ON mentions (post_id);
CREATE INDEX IF NOT EXISTS mentions_by_name ON mentions (name, label, post_id);
CREATE INDEX IF NOT EXISTS attribute_values_by_post ON attribute_values (post_id, attribute);
CREATE INDEX IF NOT EXISTS entities_in_any_case ON entities (lower(name));
