//go:build integration

package cli

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/process"
	"pimento/tests/server"
)

func runProgram(t *testing.T, name string, args ...string) {
	t.Helper()
	if err := process.Run(exec.CommandContext(t.Context(), name, args...)); err != nil {
		t.Fatal(err)
	}
}

func TestArchive(t *testing.T) {
	must(server.Binary()) // so that the packages are compiled once
	dist, unpacked := t.TempDir(), t.TempDir()
	runProgram(t, "make", "-C", must(server.ModuleRoot()), "dist", "DIST="+dist)
	archives := must(filepath.Glob(filepath.Join(dist, "pimento-[0-9]*-*-*.tar.gz")))
	if len(archives) != 1 {
		t.Fatalf("got the archives %q", archives)
	}
	runProgram(t, "tar", "-xzf", archives[0], "-C", unpacked, "--strip-components=1")
	tryInstallation(t, unpacked, "/usr/local")
}

func TestInstallFromClone(t *testing.T) {
	must(server.Binary())
	clone, prefix := filepath.Join(t.TempDir(), "pimento"), filepath.Join(t.TempDir(), "my tools")
	runProgram(t, "git", "clone", "--depth=1", "file://"+must(server.ModuleRoot()), clone)
	runProgram(t, "make", "-C", clone, "install", "PREFIX="+prefix)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	tryInstallation(t, prefix, prefix)
}

// tryInstallation uses the files in dir, which are meant for prefix.
func tryInstallation(t *testing.T, dir, prefix string) {
	u := userOf(t, filepath.Join(dir, "bin/pimento"))
	takeTour(u, freePorts...)
	u.run(0, "check", filepath.Join(dir, "share/pimento/examples/engines/spicepod.yaml"))
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }
	wantParts(t, read("lib/systemd/system/pimento.service"), `ExecStart="`+prefix+`/bin/pimento" serve`)
	wantParts(t, read("share/doc/pimento/LICENSE"), "Apache License")
	notices := read("share/doc/pimento/NOTICES")
	for _, module := range must(buildinfo.ReadFile(u.binary)).Deps {
		if line := "\n" + module.Path + " " + module.Version + ": "; !strings.Contains(notices, line) {
			t.Errorf("NOTICES lacks %s", module.Path)
		}
	}
	if !strings.Contains(notices, "PostgreSQL Global Development Group") || !strings.Contains(notices, "The Go runtime") {
		t.Error("NOTICES lacks the licence of the parser or of Go")
	}
	wantParts(t, notices, "\nyyjson ", "\nlibloading ")
	if binary := read("bin/pimento"); strings.Contains(binary, "l_returnflag") || strings.Contains(binary, "ss_sold_date_sk") {
		t.Error("the binary has a generator of the TPC's, whose terms NOTICES lacks")
	}
}
