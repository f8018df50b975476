package table

import (
	"pimento/sql/vector"
	"pimento/storage/cayenne/buffer"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/metastore"
)

// Repack replaces each chosen buffer with one of its visible rows. The edit must have a journal.
func (e *Editor) Repack(chosen func(*Segment) bool) {
	var inputs []Segment
	for s := range e.next.Segments {
		if chosen(s) {
			inputs = append(inputs, *s)
		}
	}
	for i := range inputs {
		e.repack(&inputs[i])
	}
}

func (e *Editor) repack(input *Segment) {
	definition := e.next.Schema
	output := Segment{Identity: &Identity{ID: e.newID(), Partition: input.Partition}, Buffer: buffer.New(definition)}
	addresses := make([]Address, input.Rows())
	flat := vector.NewBatch(definition.Kinds())
	// Reading a buffer cannot fail.
	_ = input.EachBlock(definition, func(batch *vector.Batch, start int, rows []uint32) error {
		for i, row := range rows {
			addresses[start+int(row)] = MakeAddress(output.ID, output.Rows()+i)
		}
		flat.Reset()
		flat.Append(batch)
		output.Buffer = output.Buffer.Append(flat, rowset.Set{})
		e.log(&output, metastore.Rows, buffer.EncodeRows(definition, flat))
		return nil
	})
	e.Replace(&Rewrite{Inputs: []Segment{*input}, Addresses: [][]Address{addresses}, Outputs: []Segment{output}})
}
