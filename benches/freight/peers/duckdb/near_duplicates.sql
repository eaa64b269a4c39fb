-- A prefix-filter join for a Dice coefficient of 0.9 over bigrams, where a repeat counts as another token.
-- Copies are joined once. With tokens ordered rarest first, two texts that are alike share one among the first tenth
-- of the shorter and the first 2/11 of the longer. Lengths, positions and a parity sketch then rule out most pairs.
CREATE TABLE texts AS
SELECT row_number() OVER (ORDER BY length(body))::INTEGER AS n, body, (length(body) - 1)::INTEGER AS size, ids
FROM (SELECT regexp_replace(lower(narrative), '[\pP\s]+', '', 'g') AS body, list(id) AS ids FROM invoices GROUP BY body);

CREATE TABLE tokens AS
SELECT n, hash(gram, unnest(range(times))) AS token FROM (
    SELECT n, gram, count(*) AS times FROM (
        SELECT n, unnest(list_transform(range(1, size + 1), lambda k: letters[k]::BIGINT << 21 | letters[k + 1])) AS gram
        FROM (SELECT n, size, [unicode(letter) FOR letter IN string_split(body, '')] AS letters FROM texts))
    GROUP BY ALL);

CREATE TABLE sets AS
SELECT n, count(*)::INTEGER AS size, list_sort(list(rarity)) AS members,
    bit_xor(1::UBIGINT << (token % 63)) AS sketch, bit_xor(1::UBIGINT << (token // 64 % 63)) AS second_sketch
FROM tokens JOIN (SELECT token, row_number() OVER (ORDER BY count(*))::INTEGER AS rarity FROM tokens GROUP BY token)
USING (token) GROUP BY n;
DROP TABLE tokens;

CREATE MACRO prefixes(elevenths, tenths) AS TABLE
SELECT n, size, sketch, second_sketch, unnest(head) AS token, size - generate_subscripts(head, 1)::INTEGER + 1 AS rest
FROM (SELECT *, members[:size * elevenths // 11 + size * tenths // 10 + 1] AS head FROM sets);

INSERT INTO findings
WITH candidates AS (
    SELECT DISTINCT a.n AS shorter, b.n AS longer FROM prefixes(0, 1) a JOIN prefixes(2, 0) b
    ON a.token = b.token AND a.n < b.n AND 20 * a.rest - 9 * a.size >= 9 * b.size AND 9 * a.size <= 20 * b.rest - 9 * b.size
    WHERE bit_count(xor(a.sketch, b.sketch))::INTEGER * 10 <= a.size + b.size
        AND bit_count(xor(a.second_sketch, b.second_sketch))::INTEGER * 10 <= a.size + b.size
), alike AS (
    SELECT unnest([shorter, longer]) AS n FROM candidates JOIN sets a ON a.n = shorter JOIN sets b ON b.n = longer
    WHERE 20 * len(list_intersect(a.members, b.members)) >= 9 * (a.size + b.size)
)
SELECT 'no_near_duplicate', unnest(ids) FROM texts WHERE len(ids) > 1 OR n IN (FROM alike);

FROM findings ORDER BY ALL;
