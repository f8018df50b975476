package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// layoutRows is how many records are looked at to find the delimiter and the header.
const layoutRows = 100

var (
	// delimiters are in the order in which they win a tie: values hold commas more often than tabs or semicolons.
	delimiters    = []byte{'\t', ';', ',', '|'}
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[\r\n]`)
	year          = regexp.MustCompile(`^(19|20)\d\d$`)
)

// findHeader completes the dialect, and reads up to and including the table's first record.
func (s *splitter) findHeader(o *csvOptions) ([]field, error) {
	s.newline = '\n'
	if bytes.Count(s.unread, []byte("\r")) > 2*bytes.Count(s.unread, []byte("\n")) && !bytes.Contains(s.unread, []byte("\r\n")) {
		s.newline = '\r'
	}
	skip := o.skipLines
	if match := separatorLine.FindSubmatch(s.unread[:min(len(s.unread), 10)]); match != nil {
		if skip = max(skip, 1); s.delimiter == 0 {
			s.delimiter = match[1][0]
		}
	}
	for range skip {
		if err := s.skipLine(); err != nil {
			return nil, err
		}
	}
	if len(s.unread) < windowBytes/2 {
		if err := s.more(); err != nil {
			return nil, err
		}
	}
	best := s.chooseLayout(o)
	s.dialect = best.dialect
	for i := 0; ; i++ {
		if fields, err := s.split(); err != nil || i >= best.start && !isBlank(fields) {
			return fields, err
		}
	}
}

// layout is one way to read the start of a file.
type layout struct {
	dialect
	// start is the record at which the table starts, and width its number of fields.
	start, width int
	// fit is the share of the table's records that have that width.
	fit float64
}

func (s *splitter) chooseLayout(o *csvOptions) layout {
	if s.delimiter != 0 {
		return s.try(s.delimiter, o)
	}
	var best layout
	for _, delimiter := range delimiters {
		if delimiter == s.quote || delimiter == s.escape {
			continue
		}
		l := s.try(delimiter, o)
		// Without a header, only the usual delimiter may split some rows and not others.
		if l.width > 1 && (o.hasHeader || l.fit == 1 || delimiter == o.usualDelimiter) && (l.fit > best.fit || l.fit == best.fit && l.width > best.width) {
			best = l
		}
	}
	if best.width > 0 {
		return best
	}
	// There is one column. Its commas may be decimal ones.
	whole := s.dialect
	whole.delimiter = ';'
	if rows := s.preview(whole); len(rows) > 1 && !slices.ContainsFunc(rows[1:], func(r row) bool { return r.filled() > 0 && (len(r) > 1 || !isValue(r[0])) }) &&
		s.try(o.usualDelimiter, o).fit < 1 {
		return layout{dialect: whole}
	}
	return s.try(o.usualDelimiter, o)
}

func (s *splitter) try(delimiter byte, o *csvOptions) layout {
	l := layout{dialect: s.dialect}
	l.delimiter, l.spaceBefore = delimiter, delimiter != ' '
	rows := s.preview(l.dialect)
	if l.spaceBefore = false; o.hasHeader && o.skipLines < 0 {
		l.start = headerRow(rows)
	}
	for l.start < len(rows) && rows[l.start].filled() == 0 {
		l.start++
	}
	if l.start == len(rows) {
		return l
	}
	l.width = len(rows[l.start])
	fitting, all := 0, 0
	for _, r := range rows[l.start:] {
		if r.filled() > 0 {
			if all++; len(r) == l.width || len(r) > l.width && r[l.width:].filled() == 0 {
				fitting++
			}
		}
	}
	l.fit = float64(fitting) / float64(all)
	// Spaces are padding, and not part of the values, only if the first record has them too.
	if exact := s.preview(l.dialect); l.start < len(exact) {
		first := exact[l.start]
		l.spaceBefore = len(first) > 1 && !slices.ContainsFunc(first[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
		l.spaceAtEnd = strings.HasSuffix(first[len(first)-1], " ")
	}
	return l
}

type row []string

// preview returns the first records that are whole and well formed in a dialect, and takes none.
func (s *splitter) preview(d dialect) (rows []row) {
	window := *s.input
	trial := splitter{input: &window, dialect: d}
	for len(rows) < layoutRows && len(trial.unread) > 0 {
		size, lines, err := trial.scan()
		if err != nil || size == 0 {
			break
		}
		cells := make(row, len(trial.fields))
		for i, f := range trial.fields {
			cells[i] = string(f.text)
		}
		rows = append(rows, cells)
		trial.take(size, lines)
	}
	return rows
}

func (r row) filled() (count int) {
	for _, cell := range r {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// isValue reports whether a cell is a number, a date or a truth value.
func isValue(cell string) bool {
	var c classifier
	return c.classify(field{[]byte(cell), untyped})&(kinds&^isText) != 0
}

// couldBeHeader reports whether a row has only names, of which the later ones may be years.
func (r row) couldBeHeader() bool {
	return r.filled() > 1 && !isValue(r[0]) && !slices.ContainsFunc(r, func(cell string) bool { return isValue(cell) && !year.MatchString(cell) })
}

// headerRow finds the header under a title or notes. Taking a row of data for it would lose
// rows without a word, so it answers 0 unless something sets the lines above apart.
func headerRow(rows []row) int {
	widths, width := map[int]int{}, 0
	for _, r := range rows {
		if r.filled() > 1 {
			if widths[len(r)]++; widths[len(r)] >= widths[width] {
				width = len(r)
			}
		}
	}
	// widest is the most cells that a line above has, comments aside.
	widest, isPadded := 0, true
	for i, r := range rows {
		filled := r.filled()
		isComment := strings.HasPrefix(r[0], "#") && (len(r) != width || filled == 1)
		if filled == 0 || isComment {
			continue
		}
		if len(r) == width && r.couldBeHeader() && !namesGroups(r, rows[i+1:]) {
			followsGap := i > 0 && (rows[i-1].filled() == 0 || strings.HasPrefix(rows[i-1][0], "#"))
			next := slices.IndexFunc(rows[i+1:], func(r row) bool { return r.filled() > 0 })
			topsValues := next >= 0 && slices.ContainsFunc(rows[i+1+next], isValue) && !slices.ContainsFunc(r, isValue)
			isRegular := width > 2 && !slices.ContainsFunc(rows[i:], func(r row) bool { return len(r) != width && r.filled() > 0 })
			if widest == 0 || followsGap && (filled > widest || !isPadded) || filled > widest && (topsValues || widest == 1 && (isPadded || isRegular)) {
				return i
			}
		}
		if len(r) == width && (r[1:].filled() == width-1 || r.filled() > 2 && slices.ContainsFunc(r, isValue)) {
			break // the table has begun
		}
		widest, isPadded = max(widest, filled), isPadded && len(r) == width
	}
	return 0
}

// namesGroups reports whether a row has gaps, and stands above a full row of names, under which a column has only values.
func namesGroups(r row, below []row) bool {
	if len(below) < 3 || r[1:].filled() == len(r)-1 || below[0].filled() != len(r) || slices.ContainsFunc(below[0], isValue) {
		return false
	}
	for column := range r {
		if !slices.ContainsFunc(below[1:], func(data row) bool { return data.filled() > 0 && (column >= len(data) || !isValue(data[column])) }) {
			return true
		}
	}
	return false
}
