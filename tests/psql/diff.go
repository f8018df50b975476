package psql

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff lists where the output differs from want, each time under the step of
// the script file that printed it.
func (t Transcript) Diff(file, want string) string {
	got := t.String()
	var report strings.Builder
	step, stepEnd := -1, 0
	for _, edit := range udiff.Lines(got, want) {
		previous := step
		for step < len(t)-1 && stepEnd <= edit.Start {
			step++
			stepEnd += len(t[step].Output)
		}
		if step != previous {
			fmt.Fprintf(&report, "%s:%d: %s\n", file, t[step].Line, t[step].Text)
		}
		for line := range strings.Lines(edit.New) {
			report.WriteString("  - " + line)
		}
		for line := range strings.Lines(got[edit.Start:edit.End]) {
			report.WriteString("  + " + line)
		}
	}
	return report.String()
}
