package text

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
)

// sampleBytes is how much of a file decides its types, unless schema_infer_max_records is given.
const sampleBytes = 8 << 20

// profile is what the start of a file, or all of it, shows.
type profile struct {
	header
	version string
	columns []evidence
	// isWhole is set if the rows and the bytes that were read are all.
	isWhole     bool
	rows, bytes int64
}

type evidence struct {
	traits
	// doubt is the first value that has two readings.
	doubt     string
	doubtLine int
}

// profile samples a file, or reads it whole if the sample leaves a doubt. It does so once for each version.
func (f *format) profile(ctx context.Context, file *files.File) (_ *profile, err error) {
	f.mutex.Lock()
	p := f.profiles[file.Name]
	f.mutex.Unlock()
	if p != nil && p.version == file.Version && p.version != "" {
		return p, nil
	}
	p = &profile{version: file.Version}
	if err := f.withRecords(ctx, file, func(r records, in *input) error { return f.sample(p, r, in) }); err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.profiles[file.Name] = p
	return p, nil
}

func (f *format) sample(p *profile, r records, in *input) error {
	var c classifier
	maxRows, maxBytes := f.sampleRows, int64(math.MaxInt64)
	if maxRows == 0 {
		maxRows, maxBytes = math.MaxInt64, sampleBytes
	}
	for {
		fields, err := r.next()
		if p.isWhole = err == io.EOF; err != nil && !p.isWhole {
			return err
		}
		if p.header, p.bytes = *r.columns(), in.taken; len(p.columns) < len(p.names) {
			p.columns = append(p.columns, make([]evidence, len(p.names)-len(p.columns))...)
		}
		if p.isWhole {
			return nil
		}
		for i, value := range fields {
			e := &p.columns[i]
			if e.traits&isText != 0 && value.form == untyped && !f.isDeclared(p.names[i]) {
				continue
			}
			t := c.classify(value)
			if e.traits |= t; e.doubtLine == 0 && t&(doubtfulPoint|doubtfulComma|doubtfulDate) != 0 {
				e.doubt, e.doubtLine = string(value.text), in.line
			}
		}
		if p.rows++; p.rows >= maxRows || p.bytes >= maxBytes {
			if !f.hasDoubt(p) {
				return nil
			}
			maxRows, maxBytes = p.rows+1000, math.MaxInt64
		}
	}
}

func (f *format) hasDoubt(p *profile) bool {
	for i, e := range p.columns {
		if t := e.traits | f.given; !f.isDeclaredText(p.names[i]) && t&(isText|isNested) == 0 &&
			(t&doubtfulDate != 0 && t.order() < 0 && t&anyOrder != anyOrder || t&anyMark == 0 && (t&doubtfulComma != 0 || t&doubtfulPoint != 0 && p.hasRegionalNumbers)) {
			return true
		}
	}
	return false
}

// spelling returns what some columns show of the decimal mark and the order of dates.
func spelling(columns []evidence) (all traits) {
	for _, e := range columns {
		if kind := e.traits & kinds; kind&^numbers == 0 && e.traits&anyMark != anyMark || kind&^moments == 0 && e.traits&anyOrder != anyOrder {
			all |= e.traits & (anyMark | anyOrder)
		}
	}
	return all
}

// settle returns a column's traits with its decimal mark and its order of dates decided: by the parameters, its own
// values, the file's other columns or the other files, in that order. A column that contradicts itself is text.
func (f *format) settle(p *profile, column int, elsewhere traits) (traits, error) {
	e, inFile := p.columns[column], spelling(p.columns)
	t := e.traits
	if t&anyMark == anyMark || t&anyOrder == anyOrder || t&(isText|isNested) != 0 && !f.isDeclared(p.names[column]) {
		return t | isText, nil
	}
	// Where numbers have points, 1,2 is a list, and 192.168.100.200 is no number anywhere near commas.
	if t&notPoint != 0 && f.given&anyMark == 0 && !p.hasRegionalNumbers && (inFile&notComma != 0 || t&hasComma == 0 && inFile&^t&notPoint == 0 && t&doubtfulPoint == 0) {
		t |= isText
	}
	for _, mask := range []traits{anyMark, anyOrder} {
		if f.given&mask != 0 {
			t = t&^mask | f.given&mask
		}
	}
	for _, other := range []traits{inFile, elsewhere} {
		if t&anyMark == 0 && other&anyMark != anyMark && (p.hasRegionalNumbers || t&doubtfulComma != 0 || other == inFile && t&doubtfulPoint == 0) {
			t |= other & anyMark
		}
		if both := t | other&anyOrder; t.order() < 0 && both.order() >= 0 {
			t = both
		}
	}
	if t&anyMark == 0 && t&doubtfulComma == 0 && !p.hasRegionalNumbers && (t&doubtfulPoint == 0 || inFile&anyMark != notPoint) {
		t |= notComma
	}
	if t.order() < 0 && t&(notDotted|notDMY) == 0 { // nobody puts the month first between dots
		t |= notMDY | notYMD
	}
	if t&doubtfulPoint != 0 && t&notComma != 0 || t&doubtfulComma != 0 && t&notPoint != 0 {
		t |= isDecimal
	}
	where := fmt.Sprintf(`line %d, column "%s"`, e.doubtLine, p.names[column])
	switch kind := t & kinds; {
	case t&doubtfulDate != 0 && t.order() < 0 && kind&^moments == 0:
		return t, errDoubtfulDate(where, e.doubt)
	case t&(doubtfulPoint|doubtfulComma) != 0 && t&anyMark == 0 && kind&^numbers == 0:
		return t, errDoubtfulNumber(where, e.doubt)
	}
	return t, nil
}

func errDoubtfulDate(where, value string) error {
	return pgerror.New(pgerror.InvalidDatetimeFormat, `%s: nothing in the file tells which part of "%s" is the day`, where, value).
		WithHint("Set the parameter date_order to dmy, mdy or ymd.")
}

func errDoubtfulNumber(where, value string) error {
	return pgerror.New(pgerror.InvalidTextRepresentation, `%s: nothing in the file tells whether "%s" has decimals or thousands`, where, value).
		WithHint(`Set the parameter decimal_separator to "." or ",".`)
}

// isEmptyMargin reports whether a column has neither a name nor values.
func (p *profile) isEmptyMargin(column int) bool {
	return column < len(p.unnamed) && p.unnamed[column] && p.columns[column].traits == 0
}

// find is files.FindColumn, but does not take a column for another of the table's that differs from it only in case.
func find(names []string, name string, table []string) int {
	if i := files.FindColumn(names, name); i >= 0 && (names[i] == name || !slices.Contains(table, names[i])) {
		return i
	}
	return -1
}
