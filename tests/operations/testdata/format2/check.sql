SET timezone = 'UTC';
-- Storage is as make.sql has left it.
SELECT tablename, rows, deleted_rows, files, buffer_rows FROM pimento_tables WHERE tablename IN ('typed', 'plain', 'sale', 'customer') ORDER BY 1;
TABLE typed;
TABLE plain;
TABLE shop.customer;
SELECT count(*), sum(amount), sum(doubled) FROM shop.sale;
SELECT * FROM shop.sale WHERE id IN (1, 300, 301, 601) ORDER BY id;
SELECT count(*) FROM shop.sale WHERE amount = 99;
SELECT tableoid::regclass, * FROM reading ORDER BY day;
SELECT region, count(*), sum(y) FROM lake.sales.event GROUP BY 1 ORDER BY 1;
TABLE other.public.far;
SELECT (SELECT count(*) FROM shop.small) AS small, (TABLE shop.frozen) AS frozen, twice(), enum_range(NULL::mood), nextval('countdown');

-- Datasets.
SELECT 'federated' AS dataset, string_agg(name, ',' ORDER BY id) FROM federated UNION ALL SELECT 'passing', string_agg(name, ',' ORDER BY id) FROM passing
  UNION ALL SELECT 'embedded', string_agg(name, ',' ORDER BY id) FROM embedded UNION ALL SELECT 'copied', string_agg(name, ',' ORDER BY id) FROM copied ORDER BY 1;
SELECT (TABLE declared_view), (SELECT sum(id) FROM pushed), (SELECT position FROM pimento_replication), has_table_privilege('clerk', 'copied', 'SELECT');

-- Definitions.
SELECT rolname, rolcanlogin, rolconnlimit, rolvaliduntil, left(rolpassword, 13), pg_has_role(oid, 'staff', 'MEMBER'), shobj_description(oid, 'pg_authid')
  FROM pg_authid WHERE rolname IN ('clerk', 'staff') ORDER BY 1;
SELECT setconfig FROM pg_db_role_setting ORDER BY 1;
SELECT datname, datdba::regrole FROM pg_database WHERE datname IN ('other', 'lake') ORDER BY 1;
SELECT extname FROM pg_extension ORDER BY 1;
SELECT description FROM pg_description WHERE description ILIKE ANY ('{a table,a column,an index,a schema,a copy}') ORDER BY 1;
SELECT relacl, relreplident, (SELECT attacl FROM pg_attribute WHERE attrelid = c.oid AND attname = 'amount'), (SELECT defaclacl FROM pg_default_acl),
  (SELECT proacl FROM pg_proc WHERE proname = 'sell') FROM pg_class c WHERE oid = 'shop.sale'::regclass;
SELECT relname, relpersistence, reloptions, pg_get_expr(relpartbound, oid) FROM pg_class WHERE relkind IN ('r', 'p') AND (relispartition OR relname IN ('audit', 'customer')) ORDER BY 1;
SELECT indexdef FROM pg_indexes WHERE schemaname = 'shop' OR tablename = 'typed' ORDER BY 1;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'shop'::regnamespace ORDER BY 1;
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgname = 'noted';
SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext;
SELECT pg_get_viewdef('shop.small');

-- The rules still hold.
INSERT INTO shop.customer (email, number) VALUES ('ANN@example.com', 7);
INSERT INTO shop.customer (email, number) VALUES ('new@example.com', NULL);
INSERT INTO shop.sale (id, customer) VALUES (2, 1);
INSERT INTO shop.sale (customer) VALUES (77);
INSERT INTO shop.sale (customer, amount) VALUES (1, -1);
INSERT INTO shop.small (amount) VALUES (2);
SELECT 0::positive;
CALL sell(2000);
TABLE audit;
DELETE FROM shop.customer WHERE id = 2;
TABLE shop.totals;

-- Old files and new rows can be merged.
VACUUM FULL;
SELECT count(*), count(DISTINCT t::text) FROM typed t;
SELECT count(*), sum(amount), max(id) FROM shop.sale;
