package copyformat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func columnsOf(list ...*types.Type) []Column {
	columns := make([]Column, len(list))
	for i, t := range list {
		columns[i] = Column{Name: string(rune('a' + i)), Type: t, Mod: types.NoMod}
	}
	return columns
}

var twoTexts = columnsOf(types.Text, types.Text)

func mustOptions(t testing.TB, list string) *Options {
	statements, err := parse.Parse("COPY t FROM STDIN (" + list + ")")
	if err != nil {
		t.Fatal(err)
	}
	options, err := ParseOptions(statements[0].Node.GetCopyStmt().Options, true)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

// read parses input in blocks of the given size, or of the usual sizes if that is 0.
func read(options *Options, columns []Column, input io.Reader, blockBytes int, emit func(*vector.Batch) error) error {
	splitter, parser := NewSplitter(input, options, len(columns)), NewParser(types.DefaultEnv(), options, "t", columns)
	for block := new(Block); ; {
		if blockBytes > 0 {
			splitter.blockBytes = blockBytes
		}
		if !splitter.Next(block) {
			return nil
		}
		if err := parser.Parse(block, emit); err != nil {
			return err
		}
	}
}

func showRows(b *vector.Batch) (rows []string) {
	for row := range b.Rows {
		var values []string
		for _, v := range b.Columns {
			if v.IsNull(row) {
				values = append(values, "NULL")
			} else {
				values = append(values, fmt.Sprintf("%q", v.Bytes(row)))
			}
		}
		rows = append(rows, strings.Join(values, " "))
	}
	return rows
}

// outcome lists the rows of two text columns, and then the error if there is one.
func outcome(options *Options, input io.Reader, blockBytes int) string {
	var lines []string
	if err := read(options, twoTexts, input, blockBytes, func(b *vector.Batch) error {
		lines = append(lines, showRows(b)...)
		return nil
	}); err != nil {
		e := pgerror.From(err)
		lines = append(lines, fmt.Sprintf("%s (%s)", e.Message, e.Where))
	}
	return strings.Join(lines, "; ")
}

const (
	binaryHead = binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	binaryRow  = "\x00\x02\x00\x00\x00\x01x\xff\xff\xff\xff"
)

var readCases = []struct{ options, input, want string }{
	{"format text", "\xef\xbb\xbfa\t\\N\n\\\\N\t\\x41\\101\\t\\q\\\nz", `"a" NULL; "\\N" "AA\tq\nz"`},
	{"format text", "a\tb\r\nc\td\r\n\\.\r\nignored", `"a" "b"; "c" "d"`},
	{"format text", "a\tb\rc\td\\.\r", `"a" "b"; "c" "d"`},
	{"format text", "a\tb\nc\td\r\n", `"a" "b"; literal carriage return found in data (COPY t, line 2)`},
	{"format text", "a\tb\r\nc\td\n", `"a" "b"; literal newline found in data (COPY t, line 2)`},
	{"format text", "a\tb\n\\.x\n", `"a" "b"; end-of-copy marker corrupt (COPY t, line 2)`},
	{"format text", "a\tb\nc\n", `"a" "b"; missing data for column "b" (COPY t, line 2: "c")`},
	{"format text", "a\tb\nc\t\xff\n", `"a" "b"; invalid byte sequence for encoding "UTF8": 0xff (COPY t, line 2)`},
	{"format text", "a\t\\0\n", `invalid byte sequence for encoding "UTF8": 0x00 (COPY t, line 1: "a	\0")`},
	{"format text, encoding 'windows-1252'", "\x80\t\xe9\n", `"€" "é"`},
	{"format csv", ",\"\"\n\"a\n\"\"b\",x\"y,\"z\n\\.,\n1,2,3", `NULL ""; "a\n\"b" "xy,z"; "\\." NULL; extra data after last expected column (COPY t, line 5: "1,2,3")`},
	{"format csv", "a,\"b", `unterminated CSV quoted field (COPY t, line 1: "a,"b")`},
	{"format csv, escape '^'", "x,y\n\"a^\"\n^^\",\"^b\"\n", `"x" "y"; "a\"\n^" "^b"`},
	{"format csv, force_not_null (a), force_null (b)", ",\"\"\n", `"" NULL`},
	{"format csv, header match", "\xef\xbb\xbf\"a\",b\n1,2\n", `"1" "2"`},
	{"format csv, header match", "a,c\n", `column name mismatch in header line field 2: got "c", expected "b" (COPY t, line 1: "a,c")`},
	{"format csv, header match", "", `wrong number of fields in header line: got 1, expected 2 (COPY t, line 1: "")`},
	{"format binary", binaryHead + binaryRow + binaryRow + "\xff\xff", `"x" NULL; "x" NULL`},
	{"format binary", binaryHead + binaryRow + binaryRow[:9], `"x" NULL; unexpected EOF in COPY data (COPY t, line 2, column b)`},
	{"format binary", binaryHead + "\x00\x02\xff\xff\xff\xfe", `invalid field size (COPY t, line 1, column a)`},
	{"format binary", binaryHead + "\x00\x03", `row field count is 3, expected 2 (COPY t, line 1)`},
	{"format binary", binaryHead + "\xff\xffx", `received copy data after EOF marker (COPY t, line 1)`},
	{"format binary", "PGCOPY", `COPY file signature not recognized ()`},
}

func TestRead(t *testing.T) {
	for _, c := range readCases {
		for blockBytes := len(byteOrderMark); blockBytes < len(c.input)+5; blockBytes++ {
			if got := outcome(mustOptions(t, c.options), strings.NewReader(c.input), blockBytes); got != c.want {
				t.Errorf("%s, %q in blocks of %d:\n got %s\nwant %s", c.options, c.input, blockBytes, got, c.want)
				break
			}
		}
	}
}

func TestReadErrorFollowsWholeRows(t *testing.T) {
	input := io.MultiReader(strings.NewReader("a,b\nc,"), iotest.ErrReader(errors.New("broken")))
	if got := outcome(mustOptions(t, "format csv"), input, 0); got != `"a" "b"; broken (COPY t, line 2)` {
		t.Error(got)
	}
}

var fuzzedOptions = []string{
	"format text", "format text, delimiter '|', null 'nil'", "format binary", "format csv", "format csv, header match",
	`format csv, quote '''', escape '\', null 'n'`, "format csv, encoding latin1",
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\\", ".", "N", "n", "\"", "'", ",", "|", "\t", "\n", "\r", "\b", "é", "a long stretch of text"}
	for _, list := range fuzzedOptions {
		for _, columns := range [][]Column{twoTexts[:1], twoTexts} {
			batch := vector.NewBatch(slices.Repeat([]vector.Kind{vector.Bytes}, len(columns)))
			for ; batch.Rows < 2*vector.BatchRows; batch.Rows++ {
				for _, v := range batch.Columns {
					value := ""
					for random.IntN(3) > 0 {
						value += pieces[random.IntN(len(pieces))]
					}
					if random.IntN(10) == 0 {
						v.PushNull()
					} else {
						v.PushString(value)
					}
				}
			}
			options := mustOptions(t, list)
			var got []string
			err := read(options, columns, bytes.NewReader(write(t, options, columns, batch)), 0, func(b *vector.Batch) error {
				got = append(got, showRows(b)...)
				return nil
			})
			if err != nil || !slices.Equal(got, showRows(batch)) {
				t.Errorf("%s with %d columns: rows differ, %v", list, len(columns), err)
			}
		}
	}
}

func write(t testing.TB, options *Options, columns []Column, batch *vector.Batch) []byte {
	var data bytes.Buffer
	w := NewWriter(types.DefaultEnv(), options, columns, &data, 3)
	if err := errors.Join(w.Start(), w.WriteRows(batch), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// FuzzRead checks that no input panics, and that where blocks end changes nothing.
func FuzzRead(f *testing.F) {
	options := make([]*Options, len(fuzzedOptions))
	for i, list := range fuzzedOptions {
		options[i] = mustOptions(f, list)
		for _, c := range readCases {
			f.Add(uint8(i), uint8(i), c.input)
		}
	}
	f.Fuzz(func(t *testing.T, choice, size uint8, input string) {
		o := options[int(choice)%len(options)]
		whole, pieces := outcome(o, strings.NewReader(input), len(input)+4), outcome(o, strings.NewReader(input), 3+int(size))
		if whole != pieces {
			t.Fatalf("whole:     %s\nin pieces: %s", whole, pieces)
		}
	})
}

var orderColumns = columnsOf(types.Int8, types.Int4, types.Numeric, types.Numeric, types.Text, types.Date, types.Date, types.Text)

func orderLines(n int) []byte {
	var data []byte
	for i := range n {
		data = fmt.Appendf(data, "%d,%d,%d.%02d,0.04,N,1996-03-13,1996-02-12,\"regular, final %d deposits\"\n", 7919*i, i%7, i, i%100, i)
	}
	return data
}

func TestReadAllocatesNothingPerRow(t *testing.T) {
	const rows = 50_000
	options, data := mustOptions(t, "format csv"), orderLines(rows)
	allocations := testing.AllocsPerRun(1, func() {
		if err := read(options, orderColumns, bytes.NewReader(data), 0, func(*vector.Batch) error { return nil }); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > rows/100 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkReadCSV(b *testing.B) {
	options, data := mustOptions(b, "format csv"), orderLines(200_000)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if err := read(options, orderColumns, bytes.NewReader(data), 0, func(*vector.Batch) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
