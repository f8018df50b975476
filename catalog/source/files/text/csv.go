package text

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// maxFields is the width of a spreadsheet, all of whose empty cells may have been saved.
const maxFields = 16384

// dialect is how delimited text is written. A character that is not used is 0.
type dialect struct {
	delimiter, quote, escape, newline byte
	// spaceBefore is set if a space follows each delimiter, and spaceAtEnd if one ends each line.
	spaceBefore, spaceAtEnd bool
}

// csvOptions are the parameters of CSV and TSV. Those of the dialect that are not given are found from each file.
type csvOptions struct {
	dialect
	usualDelimiter byte
	hasHeader      bool
	// skipLines is -1 unless it is given.
	skipLines int
	null      string
}

func readCSVOptions(params *spicepod.ParamReader, name string, usualDelimiter byte) *csvOptions {
	key := func(suffix string) string {
		if params.Has("csv_" + suffix) {
			return "csv_" + suffix
		}
		return name + "_" + suffix
	}
	character := func(key, otherwise string) byte {
		switch text := params.Text(key, otherwise); {
		case text == "" || text == "none":
		case text == `\t` || text == "tab":
			return '\t'
		case len(text) == 1 && text != "\n" && text != "\r":
			return text[0]
		default:
			params.Fail(key, "expected one ASCII character")
		}
		return 0
	}
	o := &csvOptions{usualDelimiter: usualDelimiter, hasHeader: params.Bool(key("has_header"), true),
		skipLines: int(params.Int(key("skip_rows"), -1, 0, 1<<30)), null: params.Text(key("null"), ""),
		dialect: dialect{delimiter: character(key("delimiter"), ""), quote: character(key("quote"), `"`), escape: character(key("escape"), "")}}
	if o.escape == o.quote {
		o.escape = 0
	}
	if o.delimiter != 0 && (o.delimiter == o.quote || o.delimiter == o.escape) {
		params.Fail(key("delimiter"), "it must differ from the quote and the escape")
	}
	return o
}

// splitter cuts delimited text into records and fields.
type splitter struct {
	*input
	dialect
	fields []field
	// unquoted holds the fields that had escapes.
	unquoted []byte
}

// split reads a record, which is valid until the next.
func (s *splitter) split() ([]field, error) {
	for {
		if len(s.unread) == 0 && s.atEnd {
			return nil, io.EOF
		}
		size, lines, err := s.scan()
		if err == nil && size == 0 {
			err = s.more()
		}
		if err != nil {
			return nil, err
		} else if size == 0 {
			continue
		}
		record := s.unread[:size]
		if s.take(size, lines); !isClean(record) {
			for i := range s.fields {
				if s.fields[i].text, err = s.decode(s.fields[i].text); err != nil {
					return nil, err
				}
			}
		}
		return s.fields, nil
	}
}

// scan finds the fields of the first record, and its size, which is 0 if not all of it is there yet.
func (s *splitter) scan() (size, lines int, _ error) {
	text := s.unread
	s.fields, s.unquoted = s.fields[:0], s.unquoted[:0]
	for at := 0; len(s.fields) < maxFields; at++ {
		for s.spaceBefore && at < len(text) && text[at] == ' ' {
			at++
		}
		var value []byte
		isQuoted := at < len(text) && text[at] == s.quote && s.quote != 0
		if isQuoted {
			var length int
			if value, length = s.unquote(text[at+1:]); length < 0 && s.atEnd {
				return 0, 0, malformed("line %d: a quote is not closed", s.nextLine+lines).WithHint("Check csv_quote and csv_escape.")
			} else if length < 0 {
				return 0, 0, nil
			}
			at, lines = at+1+length, lines+bytes.Count(value, []byte{s.newline})
		}
		start, delimiter, newline := at, s.delimiter, s.newline
		for at < len(text) && text[at] != delimiter && text[at] != newline {
			at++
		}
		if at == len(text) && !s.atEnd {
			return 0, 0, nil
		}
		bare, isLast := text[start:at], at == len(text) || text[at] == newline
		for isLast && len(bare) > 0 && (bare[len(bare)-1] == '\r' || s.spaceAtEnd && bare[len(bare)-1] == ' ') {
			bare = bare[:len(bare)-1]
		}
		if !isQuoted {
			value = bare
		} else if len(bytes.Trim(bare, " ")) > 0 {
			return 0, 0, malformed("line %d: text follows a closing quote", s.nextLine+lines).
				WithHint(`Set csv_escape if a backslash escapes quotes, or csv_quote to none if quotes are plain text.`)
		}
		if s.fields = append(s.fields, field{value, untyped}); isLast {
			return min(at+1, len(text)), lines + 1, nil
		}
	}
	return 0, 0, pgerror.New(pgerror.TooManyColumns, "line %d has more than %d fields", s.nextLine, maxFields)
}

// unquote reads what follows an opening quote. The length includes the closing one, and is -1 if there is none.
func (s *splitter) unquote(text []byte) (value []byte, length int) {
	first, pending := len(s.unquoted), 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c != s.quote && (c != s.escape || c == 0):
		case i+1 < len(text) && (text[i+1] == s.quote || text[i+1] == c):
			s.unquoted = append(s.unquoted, text[pending:i]...)
			i++
			pending = i
		case c == s.quote && pending == 0:
			return text[:i], i + 1
		case c == s.quote:
			s.unquoted = append(s.unquoted, text[pending:i]...)
			return s.unquoted[first:], i + 1
		}
	}
	return nil, -1
}

// skipLine drops a line, whatever quotes it has.
func (s *splitter) skipLine() error {
	for {
		if end := bytes.IndexByte(s.unread, s.newline); end >= 0 {
			s.take(end+1, 1)
			return nil
		} else if s.take(len(s.unread), 0); s.atEnd {
			return io.EOF
		} else if err := s.more(); err != nil {
			return err
		}
	}
}

func isBlank(fields []field) bool {
	for _, f := range fields {
		if len(bytes.TrimSpace(f.text)) > 0 {
			return false
		}
	}
	return true
}

// csvRecords reads the rows under a header.
type csvRecords struct {
	splitter
	header
	null string
	// least is the number of fields up to the last that has a name.
	least int
	// first is the first row of a file without a header, until it has been read.
	first []field
}

func (o *csvOptions) open(in *input) (records, error) {
	r := &csvRecords{splitter: splitter{input: in, dialect: o.dialect}, null: o.null}
	first, err := r.findHeader(o)
	if err == io.EOF {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	r.hasRegionalNumbers = r.delimiter == ';'
	for i, f := range first {
		name := strings.TrimSpace(string(f.text))
		if name != "" {
			r.least = i + 1
		}
		if !o.hasHeader || name == "" {
			name = "column_" + strconv.Itoa(i+1)
			r.unnamed = append(r.unnamed, o.hasHeader)
		} else {
			r.unnamed = append(r.unnamed, false)
		}
		r.add(name)
	}
	if !o.hasHeader {
		r.first = first
	}
	return r, nil
}

func (r *csvRecords) next() (fields []field, err error) {
	for fields, r.first = r.first, nil; isBlank(fields); {
		if fields, err = r.split(); err != nil {
			return nil, err
		}
	}
	width := len(r.names)
	if len(fields) < r.least || len(fields) > width && !isBlank(fields[width:]) {
		return nil, malformed("line %d has %d fields, but the table has %d", r.line, len(fields), width).
			WithHint("Quote values that hold the separator, or set csv_delimiter, or csv_skip_rows to the number of lines above the header.")
	}
	fields = fields[:min(width, len(fields))]
	for i := range fields {
		if len(fields[i].text) == 0 || string(fields[i].text) == r.null {
			fields[i].form = null
		}
	}
	return fields, nil
}
