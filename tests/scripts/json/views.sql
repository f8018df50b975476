-- JSON syntax in stored definitions.
CREATE TABLE docs (id int, t text CHECK (t IS JSON OBJECT WITH UNIQUE KEYS), b jsonb DEFAULT JSON_OBJECT('k' : 1 ABSENT ON NULL));
INSERT INTO docs (id, t) VALUES (1, '{"a": 1}'), (2, NULL);
INSERT INTO docs (id, t) VALUES (3, '{"a": 1, "a": 2}');
CREATE VIEW shaped AS SELECT b['k'] AS k, b @? '$.k ? (@ > 0)' AS positive, t IS NOT JSON ARRAY AS no_array,
  JSON_OBJECT('id' : id, 't' : t FORMAT JSON WITH UNIQUE), JSON_ARRAY('x', b NULL ON NULL RETURNING text) FROM docs;
CREATE VIEW gathered AS SELECT JSON_ARRAYAGG(t ORDER BY id DESC RETURNING jsonb) FILTER (WHERE id > 0), JSON_OBJECTAGG(id : t ABSENT ON NULL) FROM docs;
CREATE VIEW listed AS SELECT JSON_ARRAY(SELECT id FROM docs ORDER BY id);
ALTER TABLE docs RENAME t TO source;
SELECT * FROM shaped ORDER BY no_array;
SELECT * FROM gathered, listed;
SELECT pg_get_viewdef('shaped'), pg_get_viewdef('gathered', true);
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'docs'::regclass;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'docs'::regclass;
