package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release also names the archive of `make dist`.
const release = "0.1.0"

const overview = `Pimento is a database server that speaks PostgreSQL 16 and keeps its tables in
Vortex column files.

Each flag has an environment variable, such as PIMENTO_DATA_DIR for --data-dir.
The flag wins.`

const firstSteps = `  pimento demo                        Try it on sample data
  pimento serve --data-dir ./data     Run a server on 127.0.0.1:5432
  pimento sql -c 'SELECT version()'   Query it`

// helpWidth is where the descriptions of flags wrap.
const helpWidth = 110

// describe gives the root command its --help and --version.
func describe(root *cobra.Command) {
	root.Long, root.Example, root.Version = overview, firstSteps, version()
	root.SetVersionTemplate("pimento {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", helpWidth)))
}

func version() string {
	facts := []string{"speaks PostgreSQL 16", runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				facts = append(facts, fmt.Sprintf("commit %.12s", setting.Value))
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				facts = append(facts, "modified")
			}
		}
	}
	return release + " (" + strings.Join(facts, ", ") + ")"
}
