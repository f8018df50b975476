\set VERBOSITY default
\set QUIET off
SET app.v = 'session';
SET LOCAL app.v = 'outside';
SHOW app.v;
BEGIN;
SET app.v = 'rolled back';
ROLLBACK;
SHOW app.v;
BEGIN;
SET app.v = 'committed';
SET LOCAL app.v = 'local';
SHOW app.v;
COMMIT;
SHOW app.v;
BEGIN;
SET LOCAL app.v = 'local';
SET LOCAL DateStyle = German;
SET app.v = 'overrides';
COMMIT;
SHOW app.v;
SHOW DateStyle;
SET app.v = 'failed' \; SELECT 1 / 0;
SHOW app.v;
SELECT set_config('app.v', 'by function', true), current_setting('app.v');
SHOW app.v;
SELECT set_config('app.v', 'by function', false);
BEGIN;
RESET ALL;
SET app.w = 'new';
SELECT 1 / 0;
COMMIT;
SHOW app.v;
SHOW app.w;
SET app.v = 'extended' \bind \g
SHOW app.v \bind \g
