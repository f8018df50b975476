\set VERBOSITY terse
SELECT count(*) FROM pg_settings WHERE name NOT LIKE '%.%';
SELECT context, vartype, count(*) FROM pg_settings WHERE name NOT LIKE '%.%' GROUP BY 1, 2 ORDER BY 1, 2;
SET work_mem = '64MB';
SET enable_seqscan = off;
SELECT name, setting, unit, category, context, vartype, source, min_val, max_val, enumvals, boot_val, reset_val, pending_restart
FROM pg_settings WHERE name IN ('work_mem', 'enable_seqscan', 'bytea_output', 'max_index_keys', 'random_page_cost', 'log_file_mode') ORDER BY 1;
RESET work_mem;
SELECT setting, source FROM pg_settings WHERE name = 'work_mem';
SET max_connections = 5;
SET checkpoint_timeout = 60;
SET log_connections = on;
SET block_size = 1;
SHOW checkpoint_timeout;
SET default_tablespace = pg_default;
SET backslash_quote = on;
RESET ALL;
SELECT current_setting('app.user', true) IS NULL, set_config('app.user', 'me', false), current_setting('app.user');
SELECT set_config('app.user', NULL, false);
SELECT set_config('work_mem', NULL, false);

SET seed = 0.25;
SELECT random();
SHOW seed;
SET seed = 2;

SET standard_conforming_strings = off;
SELECT 'a\tb' = E'a\tb', 'it\'s', 'plain', 'x\\y' AS "\n", $$\n$$;
SET escape_string_warning = off;
SELECT 'a\\b', 'c\\d', nope;
SELECT U&'\0041';
RESET ALL;

CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child (id int REFERENCES parent);
SET session_replication_role = replica;
INSERT INTO child VALUES (1);
RESET session_replication_role;
INSERT INTO child VALUES (2);

CREATE VIEW v AS TABLE parent;
SET restrict_nonsystem_relation_kind = 'view, foreign-table';
TABLE v;
INSERT INTO v VALUES (1);
SELECT pg_get_viewdef('v'), count(*) FROM pg_views WHERE viewname = 'v';
SET restrict_nonsystem_relation_kind = 'index';
