SELECT count(*), min(event_date), max(event_date) FROM hits;

SELECT sum(bytes_sent), avg(load_ms), count(revenue), sum(revenue) FROM hits WHERE NOT is_bot;

SELECT count(DISTINCT user_id) FROM hits;

SELECT count(DISTINCT search_phrase), count(DISTINCT session_id) FROM hits;

SELECT ad_network, count(*) FROM hits WHERE ad_network <> 0 GROUP BY 1 ORDER BY 2 DESC, 1;

SELECT region_id, count(DISTINCT user_id) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT country, count(*), avg(screen_width), sum(revenue), count(DISTINCT user_id) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT os, device_model, count(DISTINCT user_id) FROM hits WHERE device_model IS NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10;

SELECT search_phrase, count(*) FROM hits WHERE search_phrase <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT user_id, search_phrase, count(*) FROM hits GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10;

SELECT user_id, extract(minute FROM event_time), search_phrase, count(*) FROM hits GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 10;

SELECT hit_id, client_ip, count(*), sum(dwell_seconds), avg(load_ms) FROM hits GROUP BY 1, 2 ORDER BY 4 DESC, 1 LIMIT 10;

SELECT url, count(*) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT count(*) FROM hits WHERE url LIKE '%galnor%';

SELECT search_phrase, min(url), min(title), count(*) FROM hits WHERE title LIKE '%merval%' AND url NOT LIKE '%.org/%' AND search_phrase <> '' GROUP BY 1 ORDER BY 4 DESC, 1 LIMIT 10;

SELECT browser, count(*) FROM hits WHERE title ILIKE '%ROSDEL%' GROUP BY 1 ORDER BY 1;

SELECT * FROM hits WHERE url LIKE '%?ref=ka%' ORDER BY event_time, hit_id LIMIT 10;

SELECT hit_id, url, load_ms FROM hits ORDER BY load_ms DESC, hit_id LIMIT 10;

SELECT search_phrase FROM hits WHERE search_phrase <> '' ORDER BY search_phrase LIMIT 10;

SELECT site_id, avg(length(url)), count(*) FROM hits GROUP BY 1 HAVING count(*) > 10000 ORDER BY 3 DESC, 1 LIMIT 25;

SELECT regexp_replace(referrer, '^https?://(?:www\.)?([^/]+)/.*$', '\1'), count(*), min(referrer) FROM hits WHERE referrer <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 25;

SELECT status, count(*) FROM hits WHERE url ~ '^.*-[0-9]{3}\?ref=[a-f].*$' GROUP BY 1 ORDER BY 1;

SELECT split_part(url, '/', 3), count(*), sum(bytes_sent) FROM hits WHERE status >= 400 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

SELECT title, count(*) FROM hits WHERE site_id = 8 AND event_date BETWEEN '2024-07-08' AND '2024-07-21' AND NOT is_refresh GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10 OFFSET 100;

SELECT date_trunc('hour', event_time), count(*), count(*) FILTER (WHERE status >= 400), avg(load_ms) FROM hits GROUP BY 1 ORDER BY 1;

SELECT date_trunc('minute', event_time), count(*) FROM hits WHERE event_date = '2024-07-14' AND country = 'DE' GROUP BY 1 ORDER BY 1;

SELECT event_date, count(DISTINCT user_id), sum(count(*)) OVER (ORDER BY event_date ROWS 6 PRECEDING) FROM hits GROUP BY 1 ORDER BY 1;

SELECT browser, percentile_cont(0.5) WITHIN GROUP (ORDER BY load_ms), percentile_cont(0.95) WITHIN GROUP (ORDER BY load_ms) FROM hits GROUP BY 1 ORDER BY 1;

SELECT * FROM (SELECT country, city, count(*), rank() OVER (PARTITION BY country ORDER BY count(*) DESC, city) AS place FROM hits GROUP BY 1, 2) ranked WHERE place <= 3 ORDER BY 1, 4;

SELECT count(*) FILTER (WHERE previous IS NULL OR event_time - previous > INTERVAL '30 minutes') FROM (SELECT event_time, lag(event_time) OVER (PARTITION BY user_id ORDER BY event_time) AS previous FROM hits) visits;

SELECT max(spent), count(*) FROM (SELECT sum(dwell_seconds) OVER (PARTITION BY session_id ORDER BY event_time, hit_id) AS spent FROM hits WHERE event_date < '2024-07-08') running WHERE spent > 600;

SELECT CASE WHEN referrer = '' THEN 'direct' WHEN search_engine > 0 THEN 'search' WHEN campaign IS NOT NULL THEN 'paid' ELSE 'link' END, lower(os), count(*), sum(revenue) FROM hits GROUP BY 1, 2 ORDER BY 1, 2;
