-- The staged counts, less those of the staged posts that did not arrive.
INSERT INTO vocabulary
SELECT term, sum(posts) FROM (
    TABLE staged_vocabulary
    UNION ALL
    SELECT term, -1 FROM (
        SELECT terms FROM staged_post_terms AS staged
        WHERE NOT EXISTS (SELECT 1 FROM arriving WHERE post_id = staged.post_id)
        OFFSET 0  -- So that only these are split.
    ) AS lost, LATERAL (SELECT DISTINCT string_to_table(terms, ' ') AS term) AS held
) AS counts
GROUP BY term HAVING sum(posts) > 0
ON CONFLICT (term) DO UPDATE SET posts = vocabulary.posts + excluded.posts;

-- Every search would read through the entries that still wait to be sorted in.
SELECT gin_clean_pending_list('post_index');

ANALYZE posts (post_id, source, id, thread, parent), mentions (post_id, name, label), attribute_values (post_id, attribute);
