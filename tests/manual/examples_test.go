package manual

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// treatment is what the tests do with a block.
type treatment string

const (
	runs          treatment = "run"
	runsWithPeers treatment = "run under the tag integration"
	loads         treatment = "loaded"
	isText        treatment = "output or diagrams"
	isExcused     treatment = "not run"
)

// helpers are the programs that an example may use beside pimento and curl.
var helpers = []string{"cat", "echo", "export", "gunzip", "gzip", "printf"}

// treat also returns why a block is not run.
func treat(b *block) (_ treatment, reason string) {
	if reason := b.excuse(); reason != "" {
		return isExcused, reason
	}
	switch b.language {
	case "":
		return isText, ""
	case "sql":
		return runs, ""
	case "python":
		return runsWithPeers, ""
	case "sh":
		how, reason := isExcused, "it has no command of Pimento's"
		for _, words := range commandsOf(b.text) {
			if words[0] == "curl" {
				how = runsWithPeers
			} else if words[0] == "pimento" && how == isExcused {
				how = runs
			} else if words[0] != "pimento" && !slices.Contains(helpers, words[0]) {
				return isExcused, "it needs " + words[0]
			}
		}
		return how, reason
	}
	return loads, ""
}

func (p *page) has(wanted treatment) bool {
	return p.isInManual() && slices.ContainsFunc(p.blocks, func(b *block) bool { how, _ := treat(b); return how == wanted })
}

func TestManualExamplesRun(t *testing.T) {
	for _, p := range pages() {
		if p.has(runs) {
			t.Run(p.path, func(t *testing.T) {
				t.Parallel()
				newReader(t, p).follow(p, runs)
			})
		}
	}
}

func TestManualExamplesLoad(t *testing.T) {
	for _, p := range pages() {
		for _, b := range p.blocks {
			if how, _ := treat(b); how == loads && p.isInManual() {
				if err := load(t, b); err != nil {
					t.Errorf("%s: %v", b.place, err)
				}
			}
		}
	}
}

func load(t *testing.T, b *block) error {
	switch b.language {
	case "yaml":
		return checkYAML(homeFor(t, b.text), b.text)
	case "json":
		return json.Unmarshal([]byte(b.text), new(any))
	case "go":
		for _, path := range files("example_test.go") {
			if strings.Contains(squeeze(string(must(os.ReadFile(filepath.Join(root, path))))), squeeze(b.text)) {
				return nil
			}
		}
		return errors.New("no example_test.go has this code")
	}
	return fmt.Errorf("nothing tests %s; put <!-- not run: REASON --> before the block", b.language)
}

// TestMostExamplesAreTested lists the others under -v.
func TestMostExamplesAreTested(t *testing.T) {
	counts := map[treatment]int{}
	for _, p := range pages() {
		for _, b := range p.blocks {
			if how, reason := treat(b); p.isInManual() {
				if counts[how]++; how == isExcused {
					t.Logf("%s is not run: %s", b.place, reason)
				}
			}
		}
	}
	if t.Log(counts); 2*counts[isExcused] >= counts[runs]+counts[runsWithPeers]+counts[loads] {
		t.Error("a third or more of the examples are not run")
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// shows reports whether got has the lines of shown, in order. Spacing is free, and … stands for any text.
func shows(got, shown string) bool {
	var lines []string
	for line := range strings.Lines(shown) {
		lines = append(lines, strings.ReplaceAll(regexp.QuoteMeta(squeeze(line)), "…", ".*"))
	}
	pattern := regexp.MustCompile(`(?m)^` + strings.ReplaceAll(strings.Join(lines, `\n`), `\n.*\n`, `\n(?:.*\n)*`) + `$`)
	lines = nil
	for line := range strings.Lines(got) {
		lines = append(lines, squeeze(line))
	}
	return pattern.MatchString(strings.Join(lines, "\n"))
}
