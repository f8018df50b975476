package bigquery

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/bigquery"

	"pimento/sql/types"
)

// scalar is a type of BigQuery's that is neither an array nor a struct.
type scalar struct {
	local *types.Type
	// parameter is the type's name in GoogleSQL. It is set only if values of it are compared there.
	parameter string
	// rewrite turns the API's text into PostgreSQL's. It is nil where they agree.
	rewrite func(string) (string, error)
}

var scalars = map[bigquery.FieldType]scalar{
	bigquery.BooleanFieldType:    {types.Bool, "BOOL", nil},
	bigquery.IntegerFieldType:    {types.Int8, "INT64", nil},
	bigquery.FloatFieldType:      {types.Float8, "FLOAT64", nil},
	bigquery.NumericFieldType:    {types.Numeric, "NUMERIC", nil},
	bigquery.BigNumericFieldType: {types.Numeric, "BIGNUMERIC", nil},
	bigquery.StringFieldType:     {types.Text, "STRING", nil},
	bigquery.BytesFieldType:      {types.Bytea, "BYTES", rewriteBytes},
	bigquery.DateFieldType:       {types.Date, "DATE", nil},
	bigquery.TimeFieldType:       {types.Time, "TIME", nil},
	bigquery.DateTimeFieldType:   {types.Timestamp, "DATETIME", nil},
	bigquery.TimestampFieldType:  {types.Timestamptz, "TIMESTAMP", rewriteTimestamp},
	bigquery.IntervalFieldType:   {types.Interval, "", rewriteInterval},
	bigquery.JSONFieldType:       {types.JSONB, "", nil},
	bigquery.GeographyFieldType:  {types.Text, "", nil},
}

// ranges are by the type of their bounds.
var ranges = map[bigquery.FieldType]scalar{
	bigquery.DateFieldType:      {types.DateRange.Single, "", rangeRewriter(nil)},
	bigquery.DateTimeFieldType:  {types.TsRange.Single, "", rangeRewriter(nil)},
	bigquery.TimestampFieldType: {types.TstzRange.Single, "", rangeRewriter(rewriteTimestamp)},
}

// scalarOf returns the type of a field or of its elements, or zero.
func scalarOf(field *bigquery.FieldSchema) scalar {
	if field.Type == bigquery.RangeFieldType && field.RangeElementType != nil {
		return ranges[field.RangeElementType.Type]
	}
	return scalars[field.Type]
}

// modOf returns the modifier of a field or of its elements.
func modOf(field *bigquery.FieldSchema) int32 {
	switch {
	case scalarOf(field).local != types.Numeric:
		return types.NoMod
	case field.Precision > 0:
		return types.NumericMod(int(field.Precision), int(field.Scale))
	case field.Type == bigquery.NumericFieldType:
		return types.NumericMod(38, 9)
	}
	return types.NumericMod(77, 38) // the 77th digit is partial
}

// foreignType names a type, anywhere in a field, that Pimento cannot hold. It returns "" if there is none.
func foreignType(field *bigquery.FieldSchema) string {
	if field.TimestampPrecision > 6 {
		return fmt.Sprintf("TIMESTAMP(%d)", field.TimestampPrecision)
	} else if field.Type != bigquery.RecordFieldType && scalarOf(field).local == nil {
		return fmt.Sprintf("%q", field.Type)
	}
	for _, member := range field.Schema {
		if name := foreignType(member); name != "" {
			return name
		}
	}
	return ""
}

var errForm = errors.New("it does not have the form that BigQuery's API describes")

func rewriteBytes(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return `\x` + hex.EncodeToString(data), err
}

// rewriteTimestamp takes microseconds since 1970, for which the client always asks.
func rewriteTimestamp(text string) (string, error) {
	micros, err := strconv.ParseInt(text, 10, 64)
	if at := time.UnixMicro(micros).UTC(); err == nil && at.Year() >= 1 && at.Year() <= 9999 {
		return at.Format("2006-01-02 15:04:05.000000+00"), nil
	}
	return "", errForm
}

// In intervalForm, the first sign is that of the years and the months together.
var intervalForm = regexp.MustCompile(`^([+-]?)(\d+)-(\d+) ([+-]?\d+) ([+-]?\d+:\d+:\d+(?:\.\d{1,6})?)0*$`)

func rewriteInterval(text string) (string, error) {
	m := intervalForm.FindStringSubmatch(text)
	if m == nil {
		return "", errForm
	}
	return m[1] + m[2] + " years " + m[1] + m[3] + " months " + m[4] + " days " + m[5], nil
}

var rangeForm = regexp.MustCompile(`^\[([\w .:-]+), ([\w .:-]+)\)$`)

func rangeRewriter(rewriteBound func(string) (string, error)) func(string) (string, error) {
	return func(text string) (_ string, err error) {
		m := rangeForm.FindStringSubmatch(text)
		if m == nil {
			return "", errForm
		}
		bounds := m[1:]
		for i, bound := range bounds {
			if bound == "UNBOUNDED" || bound == "NULL" {
				bounds[i] = ""
			} else if rewriteBound != nil {
				if bounds[i], err = rewriteBound(bound); err != nil {
					return "", err
				}
			}
		}
		return "[" + strings.Join(bounds, ",") + ")", nil
	}
}
