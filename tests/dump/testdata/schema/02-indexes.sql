CREATE INDEX CONCURRENTLY ON shop.purchase (placed DESC NULLS LAST, total) INCLUDE (state) WITH (fillfactor = 80);
CREATE UNIQUE INDEX one_email ON shop.customer (lower(email) text_pattern_ops);
CREATE UNIQUE INDEX open_ticket ON shop.purchase (ticket) WHERE state <> 'sent';
CREATE INDEX ON shop.purchase USING hash (customer);
CREATE INDEX ON shop.purchase USING brin (placed);
CREATE INDEX ON shop.customer USING gin (profile jsonb_path_ops);
CREATE INDEX ON sample USING gist (ip inet_ops);
COMMENT ON INDEX shop.one_email IS 'Whatever the case';
ALTER TABLE shop.purchase CLUSTER ON purchase_pkey, REPLICA IDENTITY FULL;
