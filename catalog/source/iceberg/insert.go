package iceberg

import (
	"bytes"
	"context"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"pimento/catalog/source/columnar"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// maxHeldBytes is how many of a transaction's rows are gathered before they go to files. Each record counts for recordOverhead per column.
	maxHeldBytes, recordOverhead = 64 << 20, 512
	// positionsPerRecord is how many rows of a delete file are built at once.
	positionsPerRecord = 1 << 14
)

// inserter makes data files for one version of a table.
type inserter struct {
	*table
	converter
	layout    *arrow.Schema
	heldBytes int64
}

func newInserter(t *table) (*inserter, error) {
	layout, err := icetable.SchemaToArrowSchema(t.schema, nil, true, false)
	return &inserter{table: t, converter: converter{types.DefaultEnv(), map[int]bool{}}, layout: layout}, err
}

func (n *inserter) isFull() bool { return n.heldBytes >= maxHeldBytes }

// record converts rows that have all of the schema's fields.
func (n *inserter) record(rows *vector.Batch) (arrow.RecordBatch, error) {
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), n.layout)
	for i, field := range n.schema.Fields() {
		for row := range rows.Rows {
			if err := n.appendValue(builder.Field(i), field, rows.Columns[i].Get(row)); err != nil {
				return nil, columnar.InColumn(field.Name, err)
			}
		}
	}
	record := builder.NewRecordBatch()
	for _, column := range record.Columns() {
		n.heldBytes += int64(column.Data().SizeInBytes()) + recordOverhead
	}
	return record, nil
}

// write divides records among the partitions, and returns their files.
func (n *inserter) write(ctx context.Context, records []arrow.RecordBatch, d *drafts) (files []*file, err error) {
	defer catch(&err)
	metadata, err := n.writingMetadata()
	if err != nil {
		return nil, err
	}
	each := func(yield func(arrow.RecordBatch, error) bool) {
		for _, record := range records {
			if record.Retain(); !yield(record, nil) { // a write that fails may be tried again
				return
			}
		}
	}
	spec := n.PartitionSpec()
	for written, err := range icetable.WriteRecords(ctx, d.libraryTable(ctx, n.table, metadata), n.layout, each, icetable.WithMaxWriteWorkers(1)) {
		if err != nil {
			return nil, err
		}
		f, err := newFile(written, &spec, math.MaxInt64) // no delete of the snapshot applies to it
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	n.heldBytes = 0
	return files, context.Cause(ctx)
}

// writingMetadata has no bounds recorded for an oversized field. iceberg-go would take them from only those row groups that have any.
func (n *inserter) writingMetadata() (icetable.Metadata, error) {
	if len(n.oversized) == 0 {
		return n.Metadata, nil
	}
	modes := iceberg.Properties{}
	for id := range n.oversized {
		name, _ := n.schema.FindColumnName(id)
		modes[icetable.MetricsModeColumnConfPrefix+"."+name] = "none"
	}
	return icetable.UpdateTableMetadata(n.Metadata, []icetable.Update{icetable.NewSetPropertiesUpdate(modes)}, "")
}

// writePositions writes the delete file for some rows of one data file.
func (t *table) writePositions(ctx context.Context, of *file, deleted *roaring64.Bitmap, d *drafts) (_ iceberg.DataFile, err error) {
	defer catch(&err)
	spec, err := t.specOf(of.SpecID(), of.FilePath())
	if err != nil {
		return nil, err
	}
	locations, err := icetable.LoadLocationProvider(t.Location(), t.Properties())
	if err != nil {
		return nil, err
	}
	data, err := encodePositions(of.FilePath(), deleted)
	if err != nil {
		return nil, err
	}
	path := locations.NewDataLocation(uuid.NewString() + "-deletes.parquet")
	if err := d.put(ctx, t.storage, path, data); err != nil {
		return nil, err
	}
	builder, err := iceberg.NewDataFileBuilder(*spec, iceberg.EntryContentPosDeletes, path, iceberg.ParquetFile, of.Partition(), nil, nil,
		int64(deleted.GetCardinality()), int64(len(data)))
	if err != nil {
		return nil, err
	}
	bounds := map[int][]byte{filePathID: []byte(of.FilePath())}
	return builder.LowerBoundValues(bounds).UpperBoundValues(bounds).ReferencedDataFile(of.FilePath()).Build(), nil
}

func encodePositions(path string, deleted *roaring64.Bitmap) ([]byte, error) {
	layout, err := icetable.SchemaToArrowSchema(iceberg.PositionalDeleteSchema, nil, true, false)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	writer, err := pqarrow.NewFileWriter(layout, &out, parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryFor("pos", false)), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), layout)
	for rest := deleted.Iterator(); rest.HasNext(); {
		for rows := 0; rows < positionsPerRecord && rest.HasNext(); rows++ {
			builder.Field(0).(*array.StringBuilder).Append(path)
			builder.Field(1).(*array.Int64Builder).Append(int64(rest.Next()))
		}
		if err := writer.WriteBuffered(builder.NewRecordBatch()); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return out.Bytes(), err
}
