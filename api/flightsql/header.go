package flightsql

import (
	flatbuffers "github.com/google/flatbuffers/go"
)

// The places in their tables, from Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageMetadata                       = 6, 8, 12
	schemaFields, schemaMetadata                                      = 6, 8
	fieldName, fieldTypeKind, fieldType, fieldChildren, fieldMetadata = 4, 8, 10, 14, 16
	pairKey, pairValue                                                = 4, 6
	unionTypeIDs, timestampZone                                       = 6, 6
	dictionaryData, batchVariadicCounts                               = 6, 12
	fieldDictionary, dictionaryID                                     = 12, 4
)

// The kinds of message and of type.
const (
	schemaKind, dictionaryKind, batchKind = 1, 2, 3
	timestampKind, unionKind              = 10, 14
	binaryViewKind, stringViewKind        = 23, 24
)

const maxNesting = 64

// headerWalk checks the headers of one stream.
type headerWalk struct {
	// budget pays for each thing that a reader would allocate.
	budget int
	// views counts the arrays of views in a record batch, and dictionaryViews those in each dictionary.
	views           int
	dictionaryViews map[int64]int
}

// isSound reports whether a message's header holds as much as it claims. Arrow's reader allocates by its
// counts and follows its references unchecked, so a damaged one could exhaust the memory or the stack.
func (w *headerWalk) isSound(header []byte) (sound bool) {
	defer func() { sound = recover() == nil && sound }() // flatbuffers panics at a place outside the buffer
	// Writers may share strings between fields.
	w.budget = 16 * len(header)
	message := flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}
	w.metadata(message, messageMetadata)
	switch content := child(message, messageHeader); message.GetByteSlot(messageKind, 0) {
	case schemaKind:
		w.metadata(content, schemaMetadata)
		w.dictionaryViews = map[int64]int{}
		w.views = w.fields(content, schemaFields, 0)
	case dictionaryKind:
		w.batch(child(content, dictionaryData), w.dictionaryViews[content.GetInt64Slot(dictionaryID, 0)])
	case batchKind:
		w.batch(content, w.views)
	}
	return w.budget >= 0
}

func child(t flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	return flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))}
}

// vector returns the start and the length of a vector or a string, and pays for each element.
func (w *headerWalk) vector(t flatbuffers.Table, slot flatbuffers.VOffsetT, price int) (start flatbuffers.UOffsetT, length int) {
	at := flatbuffers.UOffsetT(t.Offset(slot))
	if at == 0 {
		return 0, 0
	}
	length = t.VectorLen(at)
	w.budget -= length * price
	return t.Vector(at), length
}

func (w *headerWalk) tables(t flatbuffers.Table, slot flatbuffers.VOffsetT, visit func(flatbuffers.Table)) {
	const price = 64
	start, length := w.vector(t, slot, price)
	for i := 0; i < length && w.budget >= 0; i++ {
		visit(flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))})
	}
}

func (w *headerWalk) metadata(t flatbuffers.Table, slot flatbuffers.VOffsetT) {
	w.tables(t, slot, func(pair flatbuffers.Table) {
		w.vector(pair, pairKey, 1)
		w.vector(pair, pairValue, 1)
	})
}

// fields returns how many arrays of views they have outside dictionaries.
func (w *headerWalk) fields(t flatbuffers.Table, slot flatbuffers.VOffsetT, depth int) (views int) {
	if depth > maxNesting {
		w.budget = -1
	}
	w.tables(t, slot, func(field flatbuffers.Table) {
		w.vector(field, fieldName, 1)
		w.metadata(field, fieldMetadata)
		own := w.fields(field, fieldChildren, depth+1)
		switch field.GetByteSlot(fieldTypeKind, 0) {
		case binaryViewKind, stringViewKind:
			own++
		case timestampKind:
			w.vector(child(field, fieldType), timestampZone, 1)
		case unionKind:
			w.vector(child(field, fieldType), unionTypeIDs, flatbuffers.SizeInt32)
		}
		if field.Offset(fieldDictionary) == 0 {
			views += own
			return
		}
		id := new(child(field, fieldDictionary)).GetInt64Slot(dictionaryID, 0)
		w.dictionaryViews[id] = max(w.dictionaryViews[id], own)
	})
	return views
}

func (w *headerWalk) batch(t flatbuffers.Table, views int) {
	start, length := w.vector(t, batchVariadicCounts, flatbuffers.SizeInt64)
	if length < views {
		w.budget = -1
	}
	for i := 0; i < length && w.budget >= 0; i++ {
		buffers := t.GetUint64(start + flatbuffers.UOffsetT(i*flatbuffers.SizeInt64))
		w.budget -= int(min(buffers, uint64(w.budget)+1)) * flatbuffers.SizeInt64
	}
}
