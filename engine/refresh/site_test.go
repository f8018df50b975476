package refresh

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/engine"
)

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) wantFiles(dir string, want int) {
	f.t.Helper()
	f.want("CHECKPOINT", "")
	if names, _ := filepath.Glob(filepath.Join(dir, "tables", "*", "*.vortex")); len(names) != want {
		f.t.Fatalf("%s has the files %q, want %d", dir, names, want)
	}
}

func siteParams(files, metadata string) string {
	return fmt.Sprintf("engine: cayenne, params: {cayenne_file_path: '%s', cayenne_metadata_dir: '%s'}", files, metadata)
}

func TestSiteFollowsThePod(t *testing.T) {
	f := newFixture(t, "*id int4, name text", "1|a", "2|b")
	first, second, metadata := t.TempDir(), filepath.Join(t.TempDir(), "new", "files"), t.TempDir()
	f.accelerate("", siteParams(first, metadata))
	f.want("CREATE TABLE own AS SELECT 2 AS id; CREATE VIEW v AS SELECT name FROM t JOIN own USING (id); TABLE v", "b")
	f.wantFiles(first, 1)
	f.wantFiles(filepath.Join(f.dir, "data"), 1)

	f.src.set("*id int4, name text", "2|c")
	f.restart()
	f.want("TABLE v", "b")
	f.accelerate("", strings.Replace(siteParams(first, metadata), "params: {", "params: {cayenne_target_file_size_mb: 1, ", 1))
	f.want("TABLE v", "b")

	f.accelerate("", siteParams(second, ""))
	f.want("TABLE v", "c")
	f.wantFiles(first, 0)
	f.wantFiles(second, 1)
	f.src.set("*id int4, name text", "2|d")
	f.restart()
	f.want("TABLE v", "c")

	f.accelerate("", "mode: file, "+siteParams("", metadata))
	f.restart()
	f.want("TABLE v", "d")
	f.wantFiles(second, 0)
	f.accelerate("", siteParams(first, metadata))
	f.wantFiles(first, 1)
	f.want("DROP VIEW v", "")
	f.apply("datasets: []")
	f.wantFiles(first, 0)
}

func TestRemovedSiteIsLoadedAgain(t *testing.T) {
	f := newFixture(t, "id int4", "1")
	files, metadata := t.TempDir(), t.TempDir()
	f.accelerate("", siteParams(files, metadata))
	for i, removed := range [][]string{{files}, {files, metadata}} {
		f.wantFiles(files, 1)
		f.src.set("id int4", fmt.Sprint(i+2))
		f.close()
		for _, dir := range removed {
			f.check(os.RemoveAll(dir))
		}
		f.open()
		f.apply(f.pod)
		f.want("TABLE t", fmt.Sprint(i+2))
	}

	f.wantFiles(files, 1)
	f.close()
	f.check(os.Rename(metadata, metadata+"-away"))
	if _, err := engine.Open(engine.Config{DataDir: f.dir}); err == nil || !strings.Contains(err.Error(), filepath.Join(metadata, "cayenne.db")+`" is missing`) {
		t.Fatalf("without its metastore: %v", err)
	}
	f.check(os.Rename(metadata+"-away", metadata))
	f.open()
	f.want("TABLE t", "3")
}

func TestSiteHasOneOwner(t *testing.T) {
	f := newFixture(t, "id int4", "1")
	files, metadata, own := t.TempDir(), t.TempDir(), f.dir
	f.accelerate("", siteParams(files, metadata))
	f.wantFiles(files, 1)
	pod := f.pod
	f.close()
	f.dir = t.TempDir()
	f.open()
	for _, params := range []string{siteParams(files, ""), siteParams(t.TempDir(), metadata), siteParams(t.TempDir(), filepath.Join(own, "metadata"))} {
		f.accelerate("", params)
		f.wantMessage("belongs to a catalog or to another data directory")
	}
	f.src.set("id int4", "2")
	f.dir, f.pod = own, pod
	f.restart()
	f.want("TABLE t", "1")
}
