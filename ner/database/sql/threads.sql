-- Describe anew each thread that has gained or lost a post.

CREATE TEMP TABLE changed AS
SELECT source, thread FROM posts WHERE post_id IN (SELECT post_id FROM arriving)
UNION SELECT source, thread FROM leaving
UNION SELECT source, old_thread FROM moved
UNION SELECT source, new_thread FROM moved;

CREATE TEMP TABLE renewed AS
WITH counted AS (
    SELECT changed.source, changed.thread, count(*) AS posts, min(post_id) AS any_post,
        min(created) AS created, min(accepted_id) AS accepted_id,
        max(CASE WHEN EXISTS (
            SELECT 1 FROM attribute_values WHERE post_id = posts.post_id AND attribute = 'fix'
        ) THEN 1 ELSE 0 END) AS fixes
    FROM changed CROSS JOIN posts
    WHERE posts.source = changed.source AND posts.thread = changed.thread
    GROUP BY changed.source, changed.thread
)
SELECT source, thread, posts, created, fixes,
    CASE WHEN posts = 1 THEN any_post ELSE (
        SELECT post_id FROM posts WHERE source = counted.source AND thread = counted.thread
        ORDER BY CASE role WHEN 'question' THEN 0 WHEN 'reply' THEN 2 ELSE 1 END,
                 parent IS NOT NULL, created NULLS LAST, length(id), id
        LIMIT 1
    ) END AS post_id,
    CASE WHEN accepted_id IS NOT NULL THEN (
        SELECT id FROM posts WHERE source = counted.source AND id = counted.accepted_id AND thread = counted.thread
    ) END AS accepted_id
FROM counted;

INSERT INTO sources
SELECT source, sum(posts), sum(threads) FROM (
    SELECT source, posts, 1 AS threads FROM renewed
    UNION ALL
    SELECT source, -posts, -1 FROM changed JOIN threads USING (source, thread)
) AS change
GROUP BY source
ON CONFLICT (source) DO UPDATE SET posts = sources.posts + excluded.posts, threads = sources.threads + excluded.threads;
DELETE FROM sources WHERE posts = 0;

DELETE FROM threads WHERE post_id IN (SELECT post_id FROM changed JOIN threads USING (source, thread));

INSERT INTO threads
SELECT post_id, renewed.source, renewed.thread,
    coalesce(title, CASE WHEN posts > 1 THEN (
        SELECT title FROM posts WHERE source = renewed.source AND thread = renewed.thread AND title IS NOT NULL
        ORDER BY created NULLS LAST, id LIMIT 1
    ) END),
    url, renewed.created, posts, renewed.accepted_id, fixes > 0 OR renewed.accepted_id IS NOT NULL
FROM renewed JOIN posts AS opening USING (post_id)
ORDER BY post_id;

CREATE UNIQUE INDEX IF NOT EXISTS threads_by_key ON threads (source, thread);
