package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// leaf decodes one column chunk. An entry is a value, or a NULL or empty list at some level above it.
type leaf struct {
	*node
	pages      file.PageReader
	dictionary *vector.Vector

	// left counts the entries of the current page.
	left                   int
	defRuns, repRuns, runs hybrid
	encoding               parquet.Encoding
	plain                  plain

	// defs and reps are the levels of the entries read last, if the leaf is nested.
	isNested    bool
	defs, reps  []uint32
	codes       []uint32
	raw, values vector.Vector
}

// available returns how many entries can be read at once, or 0 at the end. It may end the life of those read before.
func (l *leaf) available() (int, error) {
	for l.left == 0 && l.pages.Next() {
		if err := l.startPage(l.pages.Page()); err != nil {
			return 0, err
		}
	}
	if err := l.pages.Err(); err != nil {
		return 0, corrupt("%v", err)
	}
	return l.left, nil
}

func (l *leaf) startPage(page file.Page) error {
	data, count := slices.Clip(page.Data()), int(page.NumValues())
	l.repRuns, l.defRuns = hybrid{width: uint(bits.Len32(l.rep))}, hybrid{width: uint(bits.Len32(l.def))}
	switch page := page.(type) {
	case *file.DictionaryPage:
		return l.readDictionary(data, count)
	case *file.DataPageV1:
		if l.rep > 0 && page.RepetitionLevelEncoding() != parquet.Encodings.RLE || l.def > 0 && page.DefinitionLevelEncoding() != parquet.Encodings.RLE {
			return pgerror.Unsupported("Parquet's old BIT_PACKED levels")
		}
		if l.rep > 0 {
			l.repRuns.data = takeSized(&data)
		}
		if l.def > 0 {
			l.defRuns.data = takeSized(&data)
		}
	case *file.DataPageV2:
		l.repRuns.data = take(&data, int(page.RepetitionLevelByteLen()))
		l.defRuns.data = take(&data, int(page.DefinitionLevelByteLen()))
	}
	l.left, l.encoding = count, parquet.Encoding(page.Encoding())
	l.plain.data, l.plain.at, l.runs = data, 0, hybrid{}
	switch {
	case len(data) == 0: // all are NULL
	case l.encoding == parquet.Encodings.PlainDict, l.encoding == parquet.Encodings.RLEDict:
		if l.encoding, l.runs = parquet.Encodings.RLEDict, (hybrid{data: data[1:], width: uint(data[0])}); l.runs.width > 32 {
			return corrupt("a page has codes of %d bits", l.runs.width)
		}
	case l.encoding == parquet.Encodings.RLE && l.plain.kind == vector.Bool:
		l.runs = hybrid{data: takeSized(&data), width: 1}
	case !l.plain.recode(l.encoding, count):
		return pgerror.Unsupported("the Parquet encoding %s", l.encoding)
	}
	return nil
}

func (l *leaf) readDictionary(data []byte, count int) error {
	leastBytes := l.plain.width
	if leastBytes == 0 {
		leastBytes = binary.Size(uint32(0))
	}
	if l.plain.kind != vector.Bool && count > len(data)/leastBytes || count > 8*len(data) || count > maxPageBytes/8 {
		return corrupt("a dictionary is shorter than its header says")
	}
	// Its memory is its own, because others may keep a dictionary.
	var raw vector.Vector
	if l.plain.data, l.plain.at = data, 0; l.plain.kind == vector.Bytes {
		l.plain.data = slices.Clip(slices.Clone(data))
	}
	l.plain.read(count, &raw)
	l.dictionary = new(vector.Vector)
	return l.scalar.Convert(&raw, l.dictionary)
}

// read resets out to the next n entries, which are available.
func (l *leaf) read(n int, out *vector.Vector) error {
	l.left -= n
	present := l.readLevels(n)
	if present == 0 || l.scalar.Untyped {
		out.SetConstant(l.scalar.Type.Kind, vector.Value{}, n)
		return nil
	}
	values := &l.values
	l.codes = vector.Resize(l.codes, n)
	if l.encoding == parquet.Encodings.RLEDict {
		values = l.dictionary
		if l.runs.read(l.codes[:present]); values == nil || int(slices.Max(l.codes[:present])) >= values.Len() {
			return corrupt("a code is not in its dictionary")
		}
	} else if err := l.readValues(present); err != nil {
		return err
	} else if present == n {
		out.Share(values)
		return nil
	} else {
		copy(l.codes, vector.Identity(present))
	}
	for row, from := n-1, present; row >= from; row-- { // spreads the codes over the rows that are not NULL
		if l.codes[row] = 0; l.defs[row] == l.def {
			from--
			l.codes[row] = l.codes[from]
		}
	}
	if values == l.dictionary && values.Kind == vector.Bytes {
		copy(out.AllocCodes(values, n), l.codes)
	} else {
		out.Gather(values, l.codes)
	}
	if present < n {
		valid := out.AllocValid()
		for row, def := range l.defs {
			if def != l.def {
				valid.Clear(row)
			}
		}
	}
	return nil
}

// readLevels returns how many of the next n entries are values.
func (l *leaf) readLevels(n int) (present int) {
	if !l.isNested && (l.def == 0 || l.defRuns.skipRun(l.def, n)) {
		return n
	}
	read := func(runs *hybrid, levels []uint32) []uint32 {
		if levels = vector.Resize(levels, n); runs.width == 0 {
			clear(levels)
		} else {
			runs.read(levels)
		}
		return levels
	}
	l.defs, l.reps = read(&l.defRuns, l.defs), read(&l.repRuns, l.reps)
	for _, def := range l.defs {
		if def == l.def {
			present++
		} else if def > l.def {
			panic("a definition level is too high")
		}
	}
	return present
}

func (l *leaf) readValues(n int) error {
	if l.encoding == parquet.Encodings.RLE && l.plain.kind == vector.Bool {
		l.runs.read(l.codes[:n])
		slots := vector.Alloc[bool](&l.raw, vector.Bool, n)
		for i := range slots {
			slots[i] = l.codes[i] != 0
		}
	} else {
		l.plain.read(n, &l.raw)
	}
	return l.scalar.Convert(&l.raw, &l.values)
}
