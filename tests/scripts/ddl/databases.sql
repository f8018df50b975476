\set VERBOSITY default
\set QUIET off
DROP DATABASE never_created;
DROP DATABASE IF EXISTS never_created WITH (FORCE);
CREATE DATABASE postgres;
CREATE DATABASE never_created OWNER nobody;
CREATE DATABASE never_created ENCODING 'nonsense';
CREATE DATABASE never_created nonsense 1;
CREATE DATABASE never_created OWNER postgres OWNER postgres;
SELECT 1 AS first \; CREATE DATABASE never_created;
BEGIN;
CREATE DATABASE never_created;
ROLLBACK;
BEGIN;
DROP DATABASE never_created;
ROLLBACK;
