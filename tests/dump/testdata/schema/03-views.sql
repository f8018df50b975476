CREATE VIEW shop.spending AS
SELECT c.id, c.name, sum(p.total) FILTER (WHERE p.state = 'paid') AS paid
FROM shop.customer c LEFT JOIN shop.purchase p ON p.customer = c.id GROUP BY c.id;
CREATE VIEW shop.open WITH (security_barrier) AS SELECT id, customer, state FROM shop.purchase WHERE state = 'new' WITH CHECK OPTION;
ALTER VIEW shop.open ALTER customer SET DEFAULT 10;
ALTER TABLE shop.purchase RENAME customer TO buyer;

CREATE MATERIALIZED VIEW shop.ranking AS SELECT id, paid, rank() OVER (ORDER BY paid DESC NULLS LAST, id) FROM shop.spending;
CREATE UNIQUE INDEX ON shop.ranking (id);
COMMENT ON MATERIALIZED VIEW shop.ranking IS 'The best first';
CREATE MATERIALIZED VIEW best AS SELECT id FROM shop.ranking WHERE rank = 1;
CREATE MATERIALIZED VIEW later AS SELECT count(*) FROM sample WITH NO DATA;
COMMENT ON VIEW shop.spending IS 'For each customer';
COMMENT ON COLUMN shop.ranking.rank IS 'From 1';
GRANT SELECT (id) ON best TO auditor;
