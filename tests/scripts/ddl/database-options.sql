\set VERBOSITY default
SELECT oid, datname, datistemplate, datallowconn, datacl FROM pg_database WHERE datname IN ('template0', 'template1') ORDER BY 1;
DROP DATABASE template1;
CREATE DATABASE options_bad TEMPLATE nowhere;
CREATE DATABASE options_bad STRATEGY fast;
CREATE DATABASE options_bad LOCALE_PROVIDER nonsense;
CREATE DATABASE options_bad TEMPLATE template0 LC_COLLATE 'not a locale';
CREATE DATABASE options_bad TEMPLATE template0 ICU_LOCALE 'de';
CREATE DATABASE options_model TEMPLATE template0 ENCODING 6 LC_COLLATE 'C' LC_CTYPE 'C.UTF-8' LOCALE_PROVIDER libc STRATEGY file_copy TABLESPACE DEFAULT;
CREATE ROLE options_maker CREATEDB;
SET ROLE options_maker;
CREATE DATABASE options_copy TEMPLATE options_model;
RESET ROLE;
ALTER DATABASE options_model IS_TEMPLATE true;
SET ROLE options_maker;
CREATE DATABASE options_copy TEMPLATE options_model ENCODING 'unicode';
RESET ROLE;
SELECT datname, datdba::regrole, encoding, datlocprovider, datcollate, datctype, daticulocale, datistemplate
FROM pg_database WHERE datname LIKE 'options\_%' ORDER BY 1;
DROP DATABASE options_model;
ALTER DATABASE options_model IS_TEMPLATE false;
DROP DATABASE options_model;
DROP DATABASE options_copy;
DROP ROLE options_maker;
CREATE TABLE plain (a int) USING heap TABLESPACE pg_default;
