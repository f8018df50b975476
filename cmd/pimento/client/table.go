package client

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

const (
	// A table is aligned and written a page at a time, so that a result need not fit in memory.
	pageRows, pageBytes = 10_000, 32 << 20
	tabWidth            = 8
)

// table has psql's aligned form.
type table struct {
	out    *bufio.Writer
	fields []field
	widths []int
	// header is nil once it has been written.
	header       []cell
	page         [][]cell
	bytes, count int
}

// cell is the lines of a value.
type cell []string

func newTable(out *bufio.Writer, fields []field) printer {
	t := &table{out: out, fields: fields, widths: make([]int, len(fields))}
	for i, f := range fields {
		t.header = append(t.header, t.cell(i, f.name))
	}
	return t
}

func (t *table) cell(column int, value string) cell {
	lines := strings.Split(printable(value), "\n")
	for i := range lines {
		lines[i] = expandTabs(lines[i])
		t.widths[column] = max(t.widths[column], runewidth.StringWidth(lines[i]))
	}
	t.bytes += len(value)
	return lines
}

func (t *table) row(values [][]byte) {
	cells := make([]cell, len(values))
	for i, value := range values {
		cells[i] = t.cell(i, string(value))
	}
	if t.page, t.count = append(t.page, cells), t.count+1; len(t.page) == pageRows || t.bytes > pageBytes {
		t.writePage()
	}
}

func (t *table) end() {
	if t.writePage(); t.count == 1 {
		_, _ = t.out.WriteString("(1 row)\n\n")
	} else {
		_, _ = fmt.Fprintf(t.out, "(%d rows)\n\n", t.count)
	}
}

func (t *table) writePage() {
	if t.header != nil {
		t.writeRow(t.header, true)
		rules := make([]string, len(t.widths))
		for i, width := range t.widths {
			rules[i] = strings.Repeat("-", width+2)
		}
		_, _ = t.out.WriteString(strings.Join(rules, "+") + "\n")
	}
	for _, cells := range t.page {
		t.writeRow(cells, false)
	}
	t.header, t.page, t.bytes = nil, nil, 0
}

// writeRow marks with + each line of a value that goes on.
func (t *table) writeRow(cells []cell, isHeader bool) {
	height := 0
	for _, c := range cells {
		height = max(height, len(c))
	}
	for y := range height {
		var line strings.Builder
		for x, c := range cells {
			text, mark, left := "", " ", 0
			if y < len(c) {
				text = c[y]
			}
			if y+1 < len(c) {
				mark = "+"
			}
			room := t.widths[x] - runewidth.StringWidth(text)
			if isHeader {
				left = room / 2
			} else if isNumber(t.fields[x].oid) && y < len(c) {
				left = room
			}
			if x > 0 {
				line.WriteByte('|')
			}
			if line.WriteString(strings.Repeat(" ", 1+left) + text); x+1 < len(cells) || mark == "+" || isHeader {
				line.WriteString(strings.Repeat(" ", room-left) + mark)
			}
		}
		_, _ = t.out.WriteString(line.String() + "\n")
	}
}

// printable spells out the control characters, with which a value could otherwise command the terminal.
func printable(text string) string {
	isHidden := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		switch {
		case !isHidden(r):
			shown.WriteRune(r)
		case r == '\r':
			shown.WriteString(`\r`)
		case r <= unicode.MaxASCII:
			fmt.Fprintf(&shown, `\x%02X`, r)
		default:
			fmt.Fprintf(&shown, `\u%04X`, r)
		}
	}
	return shown.String()
}

func expandTabs(line string) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	parts := strings.Split(line, "\t")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += strings.Repeat(" ", tabWidth-runewidth.StringWidth(part)%tabWidth)
	}
	return strings.Join(parts, "")
}
