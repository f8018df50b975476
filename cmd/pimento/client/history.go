package client

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/peterh/liner"

	"pimento/sql/parse"
)

// history keeps what is typed, an entry to a line, in a file that only its user can read.
type history struct {
	// path is empty after a failure. editor may be nil.
	path   string
	editor *liner.State
	warn   func(error)
	// lines are the entry that is being typed. needsBreaks is set if it would mean something else on one line.
	lines       []string
	needsBreaks bool
}

func openHistory(path string, editor *liner.State, warn func(error)) *history {
	h := &history{path: path, editor: editor, warn: warn}
	if home, err := os.UserHomeDir(); path == "" && err == nil {
		h.path = filepath.Join(home, ".pimento_history")
	}
	info, err := os.Stat(h.path)
	if err != nil || !info.Mode().IsRegular() {
		return h
	}
	text, err := os.ReadFile(h.path)
	if err = cmp.Or(err, os.Chmod(h.path, 0o600)); err != nil {
		h.fail(err)
		return h
	}
	entries := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	kept := entries[max(0, len(entries)-liner.HistoryLimit):]
	for _, entry := range kept {
		h.recall(entry)
	}
	if len(entries) > 2*len(kept) {
		h.fail(os.WriteFile(h.path, []byte(strings.Join(kept, "\n")+"\n"), 0o600))
	}
	return h
}

func (h *history) fail(err error) {
	if err != nil {
		h.path = ""
		h.warn(err)
	}
}

func (h *history) recall(entry string) {
	if h.editor != nil {
		h.editor.AppendHistory(entry)
	}
}

// add takes a line, which may start inside quotes.
func (h *history) add(line string, inQuotes bool) {
	followsComment := len(h.lines) > 0 && (strings.Contains(h.lines[len(h.lines)-1], "--") || strings.Contains(h.lines[len(h.lines)-1], `\`))
	h.lines, h.needsBreaks = append(h.lines, line), h.needsBreaks || inQuotes || followsComment
}

// secretCommand matches the backslash commands that may hold a password which is not marked as SQL would.
var secretCommand = regexp.MustCompile(`(?i)\\set\b|\\.*password`)

// endEntry records the lines so far, unless they start with a space or hold a password.
func (h *history) endEntry() {
	entries, text := h.lines, strings.Join(h.lines, "\n")
	if !h.needsBreaks {
		entries = []string{strings.Join(h.lines, " ")}
	}
	h.lines, h.needsBreaks = nil, false
	if strings.TrimSpace(text) == "" || text[0] == ' ' || parse.Redact(text) != text || secretCommand.MatchString(text) {
		return
	}
	for _, entry := range entries {
		h.recall(entry)
	}
	if h.path == "" {
		return
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(strings.Join(entries, "\n") + "\n")
		err = cmp.Or(err, file.Close())
	}
	h.fail(err)
}
