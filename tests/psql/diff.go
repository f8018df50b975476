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
	// enter names the step whose output holds the offset, unless it is the last one named.
	enter := func(offset int) {
		previous := step
		for step < len(t)-1 && stepEnd <= offset {
			step++
			stepEnd += len(t[step].Output)
		}
		if step != previous {
			fmt.Fprintf(&report, "%s:%d: %s\n", file, t[step].Line, t[step].Text)
		}
	}
	for _, edit := range udiff.Lines(got, want) {
		offset := edit.Start
		enter(offset)
		for line := range strings.Lines(edit.New) {
			report.WriteString("  - " + line)
		}
		for line := range strings.Lines(got[edit.Start:edit.End]) {
			enter(offset)
			report.WriteString("  + " + line)
			offset += len(line)
		}
	}
	return report.String()
}
