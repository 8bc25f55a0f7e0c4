-- A reply belongs to the thread of its parent, which may lie in any part, and may have just come or gone.
-- A post arrives under the thread that it names itself, and only those for which that is wrong are moved.

CREATE TEMP TABLE family AS
WITH RECURSIVE
seeds AS (
    SELECT source, id FROM posts WHERE post_id IN (SELECT post_id FROM arriving)
    UNION ALL
    SELECT source, id FROM leaving
),
below (source, id, parent) AS (
    SELECT source, id, parent FROM posts WHERE post_id IN (SELECT post_id FROM arriving) AND parent IS NOT NULL
    UNION
    SELECT child.source, child.id, child.parent FROM seeds CROSS JOIN posts AS child
    WHERE child.source = seeds.source AND child.parent = seeds.id
    UNION
    SELECT child.source, child.id, child.parent FROM below CROSS JOIN posts AS child
    WHERE child.source = below.source AND child.parent = below.id
),
above (source, id, parent) AS (
    SELECT * FROM below
    UNION
    SELECT elder.source, elder.id, elder.parent FROM above CROSS JOIN posts AS elder
    WHERE elder.source = above.source AND elder.id = above.parent
)
SELECT post_id, source, id, posts.parent, role, thread, coalesce(stated_thread, posts.parent, id) AS own_thread
FROM above JOIN posts USING (source, id);
CREATE INDEX family_by_parent ON family (source, parent);
CREATE INDEX family_by_key ON family (source, id);

-- Replies that answer each other in a circle have no top. They keep their own thread.
CREATE TEMP TABLE moved AS
WITH RECURSIVE descent (post_id, source, id, thread) AS (
    SELECT post_id, source, id, own_thread FROM family AS top
    WHERE role = 'question' OR NOT EXISTS (SELECT 1 FROM family WHERE source = top.source AND id = top.parent)
    UNION ALL
    SELECT child.post_id, child.source, child.id, descent.thread FROM descent CROSS JOIN family AS child
    WHERE child.source = descent.source AND child.parent = descent.id AND coalesce(child.role, '') <> 'question'
)
SELECT post_id, family.source, family.thread AS old_thread, coalesce(descent.thread, own_thread) AS new_thread
FROM family LEFT JOIN descent USING (post_id)
WHERE family.thread <> coalesce(descent.thread, own_thread);

UPDATE posts SET thread = new_thread FROM moved
WHERE moved.post_id = posts.post_id AND posts.post_id IN (SELECT post_id FROM moved);
