package peers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/process"
)

// installed returns a cache entry that install has filled from a copy of a manifest, which it is given
// the directory of. The entry is made anew when the manifest changes.
func installed(t testing.TB, name, manifest string, install func(dir string) error) string {
	t.Helper()
	wanted, err := os.ReadFile(manifest)
	if err != nil {
		t.Fatal(err)
	}
	const stamp = "installed-from"
	dir, err := Cached(name, func(dir string) bool {
		found, err := os.ReadFile(filepath.Join(dir, stamp))
		return err == nil && string(found) == string(wanted)
	}, func(dir string) error {
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, filepath.Base(manifest)), wanted, 0o644)); err != nil {
			return err
		}
		if err := install(dir); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, stamp), wanted, 0o644)
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func runIn(dir, needs, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if err := process.Run(cmd); err != nil {
		return fmt.Errorf("this needs %s: %w", needs, err)
	}
	return nil
}

// Venv returns the bin directory of a Python environment with the packages of a requirements file.
func Venv(t testing.TB, name, requirements string) string {
	t.Helper()
	const needs = "Python 3.11 or later with its venv module"
	return filepath.Join(installed(t, name, requirements, func(dir string) error {
		if err := runIn(dir, needs, "python3", "-m", "venv", "."); err != nil {
			return err
		}
		return runIn(dir, needs, interpreter(dir), "-m", "pip", "install", "--quiet", "--no-compile", "--requirement", filepath.Base(requirements))
	}), "bin")
}

// NodeModules returns a node_modules directory with the dependencies of a package.json.
func NodeModules(t testing.TB, name, manifest string) string {
	t.Helper()
	return filepath.Join(installed(t, name, manifest, func(dir string) error {
		return runIn(dir, "Node.js 20.19 or later with npm", "npm", "install", "--silent", "--omit=dev", "--no-audit", "--no-fund")
	}), "node_modules")
}

// Classpath returns a Java class path with the dependencies of a pom.xml.
func Classpath(t testing.TB, name, pom string) string {
	t.Helper()
	return filepath.Join(installed(t, name, pom, func(dir string) error {
		return runIn(dir, "Java 17 or later with Maven", "mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DoutputDirectory=jars")
	}), "jars", "*")
}

// Conda returns the prefix in which a package of conda-forge is installed.
func Conda(t testing.TB, name, version string) string {
	t.Helper()
	prefix, err := CondaPrefix(name, version)
	if err != nil {
		t.Fatal(err)
	}
	return prefix
}

// CondaPrefix is Conda outside a test.
func CondaPrefix(name, version string) (string, error) {
	return Cached(name+"-"+version, func(prefix string) bool {
		records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", name+"-*.json")) // the pattern is well-formed
		return len(records) > 0
	}, func(prefix string) error { return condaInstall(prefix, name+"="+version) })
}

func condaInstall(prefix, spec string) error {
	for _, tool := range []string{"micromamba", "mamba", "conda"} {
		if found, err := exec.LookPath(tool); err == nil {
			return process.Run(exec.Command(found, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", spec))
		}
	}
	return fmt.Errorf("installing %s from conda-forge needs micromamba, mamba or conda", spec)
}

// GoProgram returns the path of a command, given as package@version, after building it with some tags.
func GoProgram(t testing.TB, command, tags string) string {
	t.Helper()
	name := path.Base(command)
	program, _, _ := strings.Cut(name, "@")
	dir, err := Cached(name, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, program))
		return err == nil
	}, func(dir string) error {
		install := exec.Command("go", "install", "-tags", tags, command)
		install.Env = append(os.Environ(), "GOBIN="+dir)
		return process.Run(install)
	})
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, program)
}
