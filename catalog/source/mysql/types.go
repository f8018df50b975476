package mysql

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// family groups the MySQL types that are read and compared alike.
type family uint8

const (
	unknownFamily family = iota
	integerFamily
	decimalFamily
	floatFamily
	bitFamily
	yearFamily
	dateFamily      // DATE and DATETIME
	timestampFamily // shown in the session's zone
	timeFamily
	textFamily
	labelFamily // ENUM and SET
	binaryFamily
	jsonFamily
	spatialFamily
	vectorFamily
)

// valueRules say what becomes of values that PostgreSQL's types do not have.
type valueRules struct {
	nullZeroDates, nullInvalidDates, replaceNUL bool
	// clockRepeats is set if the session's zone may show two instants as one time.
	clockRepeats bool
}

// column is a MySQL column and its counterpart.
type column struct {
	source.Column
	valueRules
	remoteName, collation string
	// declared is its type, as SHOW COLUMNS writes it.
	declared string
	family   family
	// fractionDigits is the precision of a type that has seconds.
	fractionDigits int
	// length is the first number in its declaration.
	length int
	isEnum bool
	// qualifier names its table, and ends in a dot, if a query has several.
	qualifier string
}

var declaredForm = regexp.MustCompile(`^(\w*)(?:\((\d+)(?:,(\d+))?\))?`)

// newColumn maps a type as SHOW COLUMNS writes it, such as "decimal(10,2) unsigned".
func newColumn(name, declared, collation string, rules valueRules) *column {
	c := &column{remoteName: name, collation: collation, declared: declared, valueRules: rules}
	c.Name, c.Mod = string(types.ClipName([]byte(name))), types.NoMod
	match := declaredForm.FindStringSubmatch(declared)
	size, _ := strconv.Atoi(match[2]) // 0 if there is none
	scale, _ := strconv.Atoi(match[3])
	c.length, c.isEnum = size, match[1] == "enum"
	integer := func(signed, unsigned *types.Type) {
		if c.family, c.Type = integerFamily, signed; strings.Contains(declared, " unsigned") {
			c.Type = unsigned
		}
	}
	switch match[1] {
	case "tinyint":
		integer(types.Int2, types.Int2)
	case "smallint":
		integer(types.Int2, types.Int4)
	case "mediumint":
		integer(types.Int4, types.Int4)
	case "int":
		integer(types.Int4, types.Int8)
	case "bigint":
		if integer(types.Int8, types.Numeric); c.Type == types.Numeric {
			c.Mod = types.NumericMod(20, 0)
		}
	case "decimal":
		c.family, c.Type, c.Mod = decimalFamily, types.Numeric, types.NumericMod(size, scale)
	case "float":
		c.family, c.Type = floatFamily, types.Float4
	case "double":
		c.family, c.Type = floatFamily, types.Float8
	case "bit":
		c.family, c.Type, c.Mod = bitFamily, types.Bit, int32(size)
	case "year":
		c.family, c.Type = yearFamily, types.Int2
	case "date":
		c.family, c.Type = dateFamily, types.Date
	case "datetime":
		c.family, c.Type, c.Mod, c.fractionDigits = dateFamily, types.Timestamp, int32(size), size
	case "timestamp":
		c.family, c.Type, c.Mod, c.fractionDigits = timestampFamily, types.Timestamp, int32(size), size
	case "time":
		c.family, c.Type, c.fractionDigits = timeFamily, types.Interval, size
	case "char", "varchar": // MySQL strips a CHAR's padding, which bpchar would put back
		c.family, c.Type = textFamily, types.Varchar
		if mod, err := types.Varchar.ParseMod([]int32{int32(size)}); err == nil { // PostgreSQL has no length 0
			c.Mod = mod
		}
	case "tinytext", "text", "mediumtext", "longtext":
		c.family, c.Type = textFamily, types.Text
	case "enum", "set":
		c.family, c.Type = labelFamily, types.Text
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		c.family, c.Type = binaryFamily, types.Bytea
	case "json":
		c.family, c.Type = jsonFamily, types.JSONB
	case "geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geomcollection", "geometrycollection":
		c.family, c.Type, c.Foreign = spatialFamily, types.Text, declared
	case "vector":
		c.family, c.Type, c.Foreign = vectorFamily, types.Text, declared
	default:
		c.Type, c.Foreign = types.Text, declared
	}
	return c
}

func (c *column) sql() string { return c.qualifier + quoteName(c.remoteName) }

func (c *column) charset() string {
	name, _, _ := strings.Cut(c.collation, "_")
	return name
}

func (c *column) isDated() bool { return c.family == dateFamily || c.family == timestampFamily }

// makesNulls reports whether a value may be read as NULL.
func (c *column) makesNulls() bool { return c.isDated() && (c.nullZeroDates || c.nullInvalidDates) }

// staysDistinct reports whether values that differ in MySQL are sure to differ here, and not to be NULL.
func (c *column) staysDistinct() bool {
	switch c.family {
	case integerFamily, decimalFamily, bitFamily, yearFamily, timeFamily, binaryFamily:
		return true
	case dateFamily:
		return !c.makesNulls()
	case timestampFamily:
		return !c.makesNulls() && !c.clockRepeats
	case textFamily: // other character sets may have two codes for one character
		return !c.replaceNUL && slices.Contains([]string{"utf8mb4", "utf8mb3", "utf8", "utf16", "utf32", "ucs2", "latin1", "ascii"}, c.charset())
	default:
		return false
	}
}

// expression is what to select so that the text protocol loses nothing.
func (c *column) expression() string {
	name := c.sql()
	switch c.family {
	case floatFamily: // a FLOAT would show six digits, and a DOUBLE(m,d) only d decimals
		return name + " * 1e0"
	case bitFamily, yearFamily:
		return "CAST(" + name + " AS UNSIGNED)"
	case spatialFamily:
		return "ST_AsText(" + name + ")"
	case unknownFamily:
		return "CAST(" + name + " AS CHAR)"
	default:
		return name
	}
}

// push appends a value of the column's expression.
func (c *column) push(text []byte, out *vector.Vector) error {
	err := c.convert(text, out)
	if err == nil {
		return nil
	}
	cause := pgerror.From(err)
	failure := pgerror.New(cause.Code, `column "%s": %s`, cmp.Or(c.remoteName, c.Name), cause.Message)
	failure.Detail, failure.Hint = cause.Detail, cause.Hint
	return failure
}

const (
	replacement = "\uFFFD"
	nulHint     = "Set mysql_nul_character_behavior to replace to read it as U+FFFD."
)

var (
	valueEnv = types.DefaultEnv()
	// An escaped backslash is matched so that it cannot start an escape.
	nulEscapes = strings.NewReplacer(`\\`, `\\`, `\u0000`, replacement)
)

func (c *column) convert(text []byte, out *vector.Vector) error {
	switch c.family {
	case binaryFamily:
		out.PushBytes(text)
		return nil
	case dateFamily, timestampFamily:
		return c.convertDate(text, out)
	case bitFamily:
		bits, err := strconv.ParseUint(string(text), 10, 64)
		if err != nil {
			return err
		}
		text = fmt.Appendf(nil, "%0*b", int(c.Mod), bits)
	case vectorFamily:
		text = vectorText(text)
	case jsonFamily:
		if bytes.Contains(text, []byte(`\u0000`)) {
			replaced := nulEscapes.Replace(string(text))
			if !c.replaceNUL && replaced != string(text) {
				return pgerror.New(pgerror.UntranslatableCharacter, "jsonb cannot hold a NUL character").WithHint(nulHint)
			}
			text = []byte(replaced)
		}
	default:
		if bytes.IndexByte(text, 0) >= 0 {
			if !c.replaceNUL {
				return pgerror.New(pgerror.CharacterNotInRepertoire, "text cannot hold a NUL character").WithHint(nulHint)
			}
			text = bytes.ReplaceAll(text, []byte{0}, []byte(replacement))
		}
	}
	if err := types.CheckText(text); err != nil {
		return err
	}
	return c.Type.ParseText(valueEnv, text, c.Mod, out)
}

func (c *column) convertDate(text []byte, out *vector.Vector) error {
	isNull, parameter := c.nullZeroDates, "mysql_zero_date_behavior"
	if len(bytes.TrimLeft(text, "0-: .")) > 0 {
		if c.Type.ParseText(valueEnv, text, c.Mod, out) == nil {
			return nil
		}
		isNull, parameter = c.nullInvalidDates, "mysql_invalid_date_behavior"
	}
	if !isNull {
		return pgerror.New(pgerror.DatetimeFieldOverflow, "%q is not a valid date", text).WithHint("Set %s to 'null' to read it as NULL.", parameter)
	}
	out.PushNull()
	return nil
}

// vectorText writes a VECTOR's floats with every digit, which VECTOR_TO_STRING does not.
func vectorText(data []byte) []byte {
	text := []byte{'['}
	for i := 0; i+4 <= len(data); i += 4 {
		if i > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendFloat(text, float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i:]))), 'g', -1, 32)
	}
	return append(text, ']')
}
