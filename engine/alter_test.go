package engine

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

func vortexFiles(t *testing.T, dir string) (files []string) {
	t.Helper()
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".vortex" {
			files = append(files, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAlterTouchesNoFileAndSurvivesRestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run := func(test func(*testSession)) {
		e, err := Open(Config{DataDir: dir})
		if err != nil {
			t.Fatal(err)
		}
		s := testEngine{e, t}.connect()
		test(s)
		s.Close()
		s.must(e.Close())
	}
	run(func(s *testSession) {
		s.do("CREATE TABLE t (k int, v varchar(5), n numeric(7, 1), last int)")
		s.do("INSERT INTO t SELECT g, 'v', g, g FROM generate_series(1, 20000) g")
		s.do("CHECKPOINT")
		before := vortexFiles(t, dir)
		s.do(`ALTER TABLE t ADD a text NOT NULL DEFAULT 'old', ADD gone int DEFAULT 1, DROP last, ADD PRIMARY KEY (k), ADD CHECK (k > 0);
			ALTER TABLE t ALTER v TYPE varchar(9), ALTER n TYPE numeric(20, 1), ALTER a SET DEFAULT 'new', DROP gone;
			ALTER TABLE t ALTER v TYPE text; ALTER TABLE t RENAME v TO w; ALTER TABLE t RENAME TO u`)
		s.do("CHECKPOINT")
		if after := vortexFiles(t, dir); len(before) == 0 || !slices.Equal(before, after) {
			t.Errorf("the files were %v, and are %v", before, after)
		}
	})
	run(func(s *testSession) {
		s.do("ALTER TABLE u ADD last int; INSERT INTO u VALUES (20001)")
		s.want("SELECT * FROM u WHERE k >= 20000 ORDER BY k", "20000|v|20000.0|old|null 20001|null|null|new|null")
		s.want("INSERT INTO u VALUES (7)", "23505")
		s.want("INSERT INTO u VALUES (0)", "23514")
	})
}

func TestReadersKeepTheirTableThroughARewrite(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		b.want("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT sum(v) FROM t", "30")
		a.do("BEGIN; ALTER TABLE t ALTER v TYPE text USING 'v' || v, DROP k")
		b.want("SELECT * FROM t ORDER BY k", "1|10 2|20")
		a.do("COMMIT")
		a.do("CHECKPOINT")
		b.want("SELECT * FROM t ORDER BY k", "1|10 2|20")
		b.want("COMMIT; SELECT * FROM t ORDER BY v", "v10 v20")
	})
}

func TestNewConstraintsSeeEveryCommit(t *testing.T) {
	for alter, want := range map[string]string{
		"CREATE UNIQUE INDEX ON u (k)":       "23505",
		"ALTER TABLE u ADD CHECK (v < 99)":   "23514",
		"ALTER TABLE u ALTER v TYPE int2":    "22003",
		"ALTER TABLE u ALTER v TYPE numeric": "ALTER TABLE",
	} {
		for _, level := range []string{"READ COMMITTED", "REPEATABLE READ"} {
			t.Run(level+" "+alter, func(t *testing.T) {
				withTwoSessions(t, func(a, b *testSession) {
					a.do("BEGIN; INSERT INTO u VALUES (1, 100000)")
					b.do("BEGIN ISOLATION LEVEL " + level + "; SELECT 1")
					finish := b.blocks(alter)
					a.do("COMMIT")
					finish(want)
					b.do("COMMIT")
					a.want("SELECT sum(v) FROM u", "100030")
				})
			})
		}
	}
}

func TestWaitersFollowTheNewDefinition(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN; ALTER TABLE u ADD CHECK (v > 0)")
		finish := b.blocks("INSERT INTO u VALUES (3, 0)")
		a.do("COMMIT")
		finish("23514")

		a.do("BEGIN; CREATE INDEX ON u (k)")
		finish = b.blocks("CREATE INDEX ON u (k)")
		a.do("COMMIT")
		finish("CREATE INDEX")
		a.do("DROP INDEX u_k_idx, u_k_idx1")

		a.do("BEGIN; ALTER TABLE u RENAME TO w")
		finish = b.blocks("ALTER TABLE t RENAME TO w")
		a.do("COMMIT")
		finish("42P07")
	})
}

func TestValidationDoesNotStopWriters(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("ALTER TABLE t ADD CONSTRAINT c CHECK (v > 0) NOT VALID")
		b.do("BEGIN; INSERT INTO t VALUES (3, 30)")
		a.do("ALTER TABLE t VALIDATE CONSTRAINT c")
		b.want("COMMIT; SELECT count(*) FROM t", "3")
	})
}
