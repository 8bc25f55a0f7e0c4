INSERT INTO vocabulary
SELECT term, count(*) FROM (SELECT unnest(terms) AS term FROM arriving JOIN distinct_terms USING (post_id)) AS held
GROUP BY term
ON CONFLICT (term) DO UPDATE SET doc = vocabulary.doc + excluded.doc;

-- Every search would read through the entries that still wait to be sorted in.
SELECT gin_clean_pending_list('post_index');

ANALYZE posts (post_id, source, id, thread, parent), mentions (post_id, name, label), attribute_values (post_id, attribute);
