UPDATE vocabulary SET posts = vocabulary.posts - gone.posts
FROM (
    SELECT term, count(*) AS posts
    FROM leaving JOIN post_terms USING (post_id), LATERAL (SELECT DISTINCT string_to_table(terms, ' ') AS term) AS held
    GROUP BY term
) AS gone
WHERE gone.term = vocabulary.term;

DELETE FROM vocabulary WHERE posts = 0;
