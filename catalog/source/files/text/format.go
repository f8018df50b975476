package text

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	maxColumns = 1600
	// Describe samples no more files once it has seen this many, or this much text. It always samples the last.
	describedFiles = 256
	describedBytes = 64 << 20
)

func init() {
	delimited := func(name string, delimiter byte) files.FormatOpener {
		return func(dataset *spicepod.Dataset, params *spicepod.ParamReader) files.Format {
			return newFormat(dataset, params, name, readCSVOptions(params, name, delimiter).open)
		}
	}
	json := func(dataset *spicepod.Dataset, params *spicepod.ParamReader) files.Format {
		return newFormat(dataset, params, "json", readJSONOptions(params).open)
	}
	files.RegisterFormat("csv", delimited("csv", ','), ".csv")
	files.RegisterFormat("tsv", delimited("tsv", '\t'), ".tsv", ".tab")
	files.RegisterFormat("json", json, ".json")
	files.RegisterFormat("jsonl", json, ".jsonl", ".ndjson", ".ldjson")
}

// form is how a field is written.
type form uint8

const (
	null    form = iota
	untyped      // in CSV
	quoted       // a JSON string, without its quotes and escapes
	literal      // a JSON number or truth value
	nested       // a JSON object or array
)

type field struct {
	text []byte
	form form
}

// records reads a file's rows.
type records interface {
	// next returns a row's fields in the order of the columns, or io.EOF. Those that it lacks at the end are NULL.
	next() ([]field, error)
	// columns may have grown after next.
	columns() *header
}

// header names a file's columns.
type header struct {
	names []string
	// unnamed tells the columns whose place in a CSV header is empty.
	unnamed []bool
	// hasRegionalNumbers is set for the delimiter that spreadsheets use where the comma is the decimal mark.
	hasRegionalNumbers bool
	// repeats has the number of times that each name has been wanted.
	repeats map[string]int
}

func (h *header) columns() *header { return h }

// add names the next column, as near to a name as is unique and short enough.
func (h *header) add(name string) {
	if h.repeats == nil {
		h.repeats = map[string]int{}
	}
	name = parse.TruncateIdentifier(name)
	unique := name
	for h.repeats[unique] > 0 {
		h.repeats[name]++
		suffix := "_" + strconv.Itoa(h.repeats[name])
		unique = parse.Clip(name, parse.MaxIdentifierBytes-len(suffix)) + suffix
	}
	h.names, h.repeats[unique] = append(h.names, unique), 1
}

type format struct {
	dataset  *spicepod.Dataset
	open     func(*input) (records, error)
	encoding encoding.Encoding
	// sampleRows is 0 unless it is given.
	sampleRows int64
	// given is what the parameters rule out.
	given traits

	mutex    sync.Mutex
	profiles map[string]*profile
	// names and spelling are those of all the files, when they were last described.
	names    []string
	spelling traits
	// first has the kinds that each column had when it was first described.
	first map[string]traits
}

func newFormat(dataset *spicepod.Dataset, params *spicepod.ParamReader, name string, open func(*input) (records, error)) *format {
	f := &format{dataset: dataset, open: open, profiles: map[string]*profile{}, first: map[string]traits{}}
	key := "schema_infer_max_records"
	if old := name + "_" + key; params.Has(old) {
		key = old
	}
	f.sampleRows = params.Int(key, 0, 1, 1<<53)
	if label := params.Text("file_encoding", ""); label != "" {
		var err error
		if f.encoding, err = htmlindex.Get(label); err != nil {
			params.Fail("file_encoding", "expected an encoding such as utf-8, utf-16le, windows-1251 or shift_jis")
		}
	}
	f.given = map[string]traits{".": notComma, ",": notPoint}[params.OneOf("decimal_separator", "auto", ".", ",")]
	order := params.OneOf("date_order", "auto", "dmy", "mdy", "ymd")
	for _, o := range dateOrders {
		if o.name == order {
			f.given |= anyOrder &^ o.ruledOut
		}
	}
	return f
}

func (f *format) isDeclared(name string) bool {
	return slices.ContainsFunc(f.dataset.Columns, func(c spicepod.DeclaredColumn) bool { return c.Type != "" && strings.EqualFold(c.Name, name) })
}

// isDeclaredText reports whether a column has a declared type that is neither a number nor a moment.
func (f *format) isDeclaredText(name string) bool {
	column, err := files.DeclaredColumn(f.dataset, name)
	return err == nil && column.Type != nil && !isNumber(column.Type) && !isMoment(column.Type)
}

func (f *format) withRecords(ctx context.Context, file *files.File, use func(records, *input) error) (err error) {
	stream, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if failure := stream.Close(); err == nil {
			err = failure
		}
	}()
	in, err := newInput(ctx, stream, f.encoding)
	if err != nil {
		return err
	}
	r, err := f.open(in)
	if err != nil {
		return err
	}
	return use(r, in)
}

// sampleFiles returns the profiles of some of the files, and an estimate of the rows of all.
func (f *format) sampleFiles(ctx context.Context, all []*files.File) (sampled []*files.File, profiles []*profile, rows float64, _ error) {
	var bytes int64
	for i, file := range all {
		if i < len(all)-1 && (i >= describedFiles || bytes >= describedBytes) {
			continue
		}
		p, err := f.profile(ctx, file)
		if err != nil {
			return nil, nil, 0, file.Blame(err)
		}
		sampled, profiles, bytes = append(sampled, file), append(profiles, p), bytes+p.bytes
		if p.isWhole {
			rows += float64(p.rows)
		} else {
			rows += float64(p.rows) * max(1, float64(file.Size)/float64(p.bytes))
		}
	}
	return sampled, profiles, rows * float64(len(all)) / float64(len(sampled)), nil
}

// Describe implements files.Format.
func (f *format) Describe(ctx context.Context, all []*files.File) (*source.Schema, error) {
	sampled, profiles, rows, err := f.sampleFiles(ctx, all)
	if err != nil {
		return nil, err
	}
	var everywhere traits
	for _, p := range profiles {
		everywhere |= spelling(p.columns)
	}
	var names []string
	var found []traits
	for n, p := range profiles {
		for i, name := range p.names {
			t, err := f.settle(p, i, everywhere)
			if err != nil && !f.isDeclaredText(name) {
				return nil, sampled[n].Blame(err)
			} else if at := find(names, name, p.names); at >= 0 {
				found[at] |= t
			} else if !p.isEmptyMargin(i) {
				names, found = append(names, name), append(found, t)
			}
		}
		if len(names) > maxColumns {
			return nil, sampled[n].Blame(pgerror.New(pgerror.TooManyColumns, "there are more than %d columns", maxColumns))
		}
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if names == nil && slices.ContainsFunc(profiles, func(p *profile) bool { return p.bytes > 0 }) { // such as [], which is no rows
		names, found = f.names, make([]traits, len(f.names))
	}
	if names == nil {
		return nil, all[0].Blame(errors.New("it is empty, so it has no columns"))
	}
	schema := &source.Schema{Rows: rows, Columns: make([]source.Column, len(names))}
	for i, name := range names {
		if at := find(f.names, name, names); at >= 0 { // a new export may have its header in another case
			names[i] = f.names[at]
		}
		if schema.Columns[i], err = files.DeclaredColumn(f.dataset, names[i]); err != nil {
			return nil, err
		} else if schema.Columns[i].Type == nil {
			schema.Columns[i].Type = f.steadyType(names[i], found[i])
		}
	}
	f.names, f.spelling = names, everywhere
	maps.DeleteFunc(f.profiles, func(name string, _ *profile) bool {
		_, isThere := slices.BinarySearchFunc(all, name, func(file *files.File, name string) int { return strings.Compare(file.Name, name) })
		return !isThere
	})
	return schema, nil
}

// Names implements files.Format. It keeps no profile, as the file may never be described.
func (f *format) Names(ctx context.Context, file *files.File) (names []string, _ error) {
	p := &profile{}
	err := f.withRecords(ctx, file, func(r records, in *input) error { return f.sample(p, r, in) })
	for i, name := range p.names {
		if !p.isEmptyMargin(i) {
			names = append(names, name)
		}
	}
	return names, err
}

// steadyType keeps a column from getting a narrower type because today's values happen to fit one.
func (f *format) steadyType(name string, now traits) *types.Type {
	first, isKnown := f.first[name]
	if first&kinds == 0 && isKnown {
		first = isText
	}
	if !isKnown {
		f.first[name] = now
	} else if (first | now).columnType() == first.columnType() {
		return first.columnType()
	}
	return now.columnType()
}
