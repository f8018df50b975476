-- Page views of a month, in the order of time. $1 is their number. A few users, sites, pages and phrases make most of them.
CREATE TEMP MACRO uniform(i, salt) AS (hash(i * 1009 + salt) >> 11) / 9007199254740992.0;
CREATE TEMP MACRO skewed(i, salt, n) AS (floor(pow(n + 1, uniform(i, salt))) - 1)::BIGINT;
CREATE TEMP MACRO pick(i, salt, choices) AS choices[1 + skewed(i, salt, len(choices))];
CREATE TEMP MACRO word(n) AS
  ['an', 'bel', 'cor', 'da', 'en', 'fi', 'gal', 'ho', 'is', 'jun', 'ka', 'lo', 'mer', 'no', 'or', 'pa', 'qui', 'ros', 'sta', 'tu'][1 + (hash(n) % 20)::INT]
  || ['ber', 'can', 'del', 'fo', 'gen', 'la', 'mi', 'nor', 'pol', 'ra', 'sen', 'ti', 'val', 'wen', 'zo', 'ü', 'ck'][1 + (hash(n * 3 + 1) % 17)::INT]
  || ['', 'a', 'er', 'ing', 'ly', 'on', 's', 'ta', 'um', 'ville', 'work'][1 + (hash(n * 7 + 2) % 11)::INT];
CREATE TEMP MACRO site(n) AS 'www.' || word(n) || (n % 97) || ['.com', '.org', '.net', '.de', '.io'][1 + n % 5];

CREATE TABLE hits AS
WITH drawn AS (
  SELECT i, skewed(i // 4, 1, $1 // 2) AS visitor, skewed(i // 4, 2, 20000) AS site, skewed(i, 3, 5000) AS page,
    TIMESTAMP '2024-07-01' + to_seconds((i * 2678400.0 / $1)::BIGINT) AS seen
  FROM range($1) r(i))
SELECT (hash(i) >> 1)::BIGINT AS hit_id, seen AS event_time, seen::DATE AS event_date,
  (hash(visitor + 5) >> 1)::BIGINT AS user_id, (hash(i // 4 + 77) >> 1)::BIGINT AS session_id, (site * 7 + 1)::INT AS site_id,
  'https://' || site(site) || '/' || word(page % 40) || '/' || word(page * 31 + site) || '-' || page
    || CASE WHEN uniform(i, 4) < 0.2 THEN '?ref=' || word(skewed(i, 5, 300)) || '&id=' || skewed(i, 6, 100000) ELSE '' END AS url,
  word(page * 31 + site) || ' ' || word(page) || ' ' || word(page + site) || ' | ' || upper(word(site)) AS title,
  CASE WHEN uniform(i, 7) < 0.35 THEN '' WHEN uniform(i, 7) < 0.6 THEN 'https://search.example/find?q=' || word(skewed(i, 8, 100000))
    ELSE 'http://' || site(skewed(i, 9, 20000)) || '/' || word(skewed(i, 10, 1000)) END AS referrer,
  CASE WHEN uniform(i, 11) < 0.15 THEN word(skewed(i, 12, 1000000)) || ' ' || word(skewed(i, 12, 1000000) // 50 + 9) ELSE '' END AS search_phrase,
  CASE WHEN uniform(i, 11) < 0.15 THEN 1 + skewed(i, 13, 60) ELSE 0 END::SMALLINT AS search_engine,
  (hash(visitor // 2) >> 33)::INT AS client_ip, (1 + skewed(visitor, 14, 5000))::INT AS region_id,
  pick(visitor, 15, ['US', 'DE', 'IN', 'BR', 'GB', 'FR', 'JP', 'CA', 'ES', 'IT', 'MX', 'NL', 'PL', 'SE', 'AU', 'KR', 'TR', 'ID', 'NG', 'AR']) AS country,
  word(skewed(visitor, 14, 5000) + 3) || ' ' || word(skewed(visitor, 14, 5000) + 11) AS city,
  pick(visitor, 16, ['Chrome', 'Safari', 'Firefox', 'Edge', 'Opera', 'Samsung Internet', 'Brave']) AS browser,
  (130 - skewed(visitor, 17, 40))::SMALLINT AS browser_version, pick(visitor, 18, ['Android', 'Windows', 'iOS', 'macOS', 'Linux']) AS os,
  'Mozilla/5.0 (' || os || ' ' || skewed(visitor, 19, 14) || ') Engine/537.36 ' || browser || '/' || browser_version || '.0.' || skewed(visitor, 20, 30) AS user_agent,
  CASE WHEN os IN ('Android', 'iOS') THEN 'Phone ' || word(skewed(visitor, 21, 200)) END AS device_model,
  pick(visitor, 22, [1920, 390, 1366, 412, 1536, 2560, 360, 1440])::SMALLINT AS screen_width, (screen_width * 9 // 16)::SMALLINT AS screen_height,
  pick(visitor, 23, ['en', 'de', 'es', 'pt', 'fr', 'hi', 'ja']) AS locale,
  CASE WHEN uniform(i, 24) < 0.02 THEN 1 + skewed(i, 25, 30) ELSE 0 END::SMALLINT AS ad_network,
  CASE WHEN uniform(i, 24) < 0.08 THEN 'campaign-' || word(skewed(i, 26, 400)) END AS campaign,
  pick(i, 27, [200, 200, 200, 200, 200, 304, 200, 200, 200, 404, 200, 200, 302, 500])::SMALLINT AS status,
  (40 + 3000 * pow(uniform(i, 28), 4))::INT AS load_ms, skewed(i, 29, 1800)::INT AS dwell_seconds, (2000 + skewed(i, 30, 3000000))::INT AS bytes_sent,
  uniform(i, 31) < 0.07 AS is_refresh, uniform(visitor, 32) < 0.03 AS is_bot,
  CASE WHEN uniform(i, 33) < 0.01 THEN (uniform(i, 34) * 300)::DECIMAL(10, 2) END AS revenue
FROM drawn ORDER BY i;
