-- The built-in triggers keep a tsvector column in step with columns of text.
CREATE TABLE posts (id int, title varchar(40), body text, language regconfig, words tsvector, own tsvector);
CREATE TRIGGER fixed BEFORE INSERT OR UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', title, body);
CREATE TRIGGER chosen BEFORE INSERT OR UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger_column(own, language, title);
INSERT INTO posts VALUES (1, 'Running dogs', 'The cats ran', 'simple'), (2, NULL, 'Only bodies', 'english'), (3, NULL, NULL, 'english');
SELECT id, words, own FROM posts ORDER BY id;
UPDATE posts SET words = NULL WHERE id = 1 RETURNING words;
UPDATE posts SET body = body WHERE id = 1 RETURNING words;
INSERT INTO posts (id) VALUES (4);
SELECT pg_get_triggerdef(oid) FROM pg_trigger ORDER BY tgname;
DROP TRIGGER chosen ON posts;
CREATE OR REPLACE TRIGGER fixed BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, english, title);
INSERT INTO posts (id) VALUES (4);
CREATE OR REPLACE TRIGGER fixed BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', id);
INSERT INTO posts (id) VALUES (4);
CREATE OR REPLACE TRIGGER fixed BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(other, 'pg_catalog.english', title);
INSERT INTO posts (id) VALUES (4);
