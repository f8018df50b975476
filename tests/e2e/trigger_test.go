package e2e

import (
	"testing"

	"pimento/tests/server"
)

func TestTriggersSurviveRestarts(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE t (k int, v text) PARTITION BY LIST (k);
		CREATE TABLE rest PARTITION OF t DEFAULT;
		CREATE TABLE log (what text);
		CREATE FUNCTION is_big(k int) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN k > 9; END';
		CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.v := concat(NEW.v, TG_ARGV[0]); RETURN NEW; END';
		CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log SELECT count(*) FROM added; RETURN NULL; END';
		CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW WHEN (is_big(NEW.k)) EXECUTE FUNCTION mark('big');
		CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mark('disabled');
		CREATE TRIGGER c BEFORE UPDATE OF k ON t FOR EACH ROW WHEN (OLD.* IS DISTINCT FROM NEW.*) EXECUTE FUNCTION mark('moved');
		CREATE TRIGGER d AFTER INSERT ON t REFERENCING NEW TABLE added EXECUTE FUNCTION tally();
		ALTER TABLE t DISABLE TRIGGER b;`, "")
	pimento.Kill()
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		INSERT INTO t VALUES (1), (10);
		UPDATE t SET v = v || '!';
		UPDATE t SET k = greatest(k, 2);
		SELECT * FROM t ORDER BY k;
		SELECT * FROM log;`, "k|v 2|moved 10|big! (2 rows) what 2 (1 row)")
}
