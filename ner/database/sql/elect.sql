-- Decide which row stands for each key that this load touches. Changes only temporary tables.
-- `stale` holds the ranges of post_id that belong to the parts being replaced or dropped.

DROP TABLE IF EXISTS withdrawn;
CREATE TEMP TABLE withdrawn AS
SELECT post_id, source, id FROM stale CROSS JOIN posts WHERE post_id BETWEEN low AND high;

DROP TABLE IF EXISTS offered;
CREATE TEMP TABLE offered AS
SELECT post_id, source, id, updated, input, text_md5
FROM staged_posts AS staged
WHERE source NOT IN (SELECT source FROM forgotten WHERE id = '')
  AND NOT EXISTS (SELECT 1 FROM forgotten WHERE source = staged.source AND id = staged.id);

-- Rows of other parts with the same keys.
DROP TABLE IF EXISTS rivals;
CREATE TEMP TABLE rivals AS
SELECT rival.* FROM (
    SELECT posts.post_id, source, id, posts.updated, posts.input, posts.text_md5, 'posts' AS home
    FROM offered JOIN posts USING (source, id)
    UNION ALL
    SELECT shadowed.*, 'shadowed' FROM offered JOIN shadowed USING (source, id)
    UNION ALL
    SELECT shadowed.*, 'shadowed' FROM withdrawn JOIN shadowed USING (source, id)
) AS rival
WHERE NOT EXISTS (SELECT 1 FROM stale WHERE low = post_id >> {row_bits} << {row_bits})
GROUP BY post_id, source, id, updated, input, text_md5, home;

DROP TABLE IF EXISTS beaten;
CREATE TEMP TABLE beaten AS
WITH entrants AS (SELECT *, 'staged' AS home FROM offered UNION ALL SELECT * FROM rivals)
SELECT * FROM (
    SELECT *, row_number() OVER (
        PARTITION BY source, id
        ORDER BY updated DESC NULLS LAST, input DESC, text_md5 DESC,
                 post_id >> {folder_shift} = {folder} DESC, post_id DESC
    ) AS place
    FROM entrants
    WHERE (source, id) IN (SELECT source, id FROM entrants GROUP BY source, id HAVING count(*) > 1)
) AS ranked
WHERE place > 1;
CREATE INDEX beaten_by_post ON beaten (post_id);
