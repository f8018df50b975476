package debezium

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
)

// Op is what an event does.
type Op byte

// A Read is a row of a snapshot, a Note is a message that changes no table, and a Tombstone has only a key.
const (
	Create    Op = 'c'
	Read      Op = 'r'
	Update    Op = 'u'
	Delete    Op = 'd'
	Truncate  Op = 't'
	Note      Op = 'm'
	Tombstone Op = 0
)

// Message is a value with its schema, which may be nil.
type Message struct {
	value  document.Value
	schema *field
}

// Event is one change.
type Event struct {
	Op Op
	// Transaction is equal for the events of one transaction of the source, or empty.
	Transaction string
	// Order is when Debezium made the event, in nanoseconds since 1970, or 0.
	Order int64
	// Key is that of its Kafka message. A Delete or a Tombstone may need it.
	Key     Message
	Bounded Bounded

	before, after Message
	// logPlace is equal for the two events of a key's change.
	logPlace string
	place    place
}

func errEvent(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.DataException, format, args...)
}

// member returns an object's, or null.
func member(object document.Value, name string) document.Value {
	if i := slices.Index(object.Keys, name); i >= 0 {
		return object.Items[i]
	}
	return document.Value{}
}

func (m Message) member(name string) Message {
	return Message{member(m.value, name), m.schema.member(name)}
}

// Names returns those of a key's columns.
func (m Message) Names() (names []string) {
	for _, key := range m.value.Keys {
		if key != "__dbz__physicalTableIdentifier" { // topic routing adds it
			names = append(names, document.ColumnName(key))
		}
	}
	return names
}

// IsNotice reports whether a message is a heartbeat, a transaction's boundary or a change of schema.
// In Kafka those have topics of their own, but Debezium Server sends all to one URL.
func (m Message) IsNotice() bool {
	fields := m.value.Keys
	isHeartbeat := slices.Equal(fields, []string{"ts_ms"})
	isBoundary := slices.Contains(fields, "event_count") && m.Boundary("").ID != ""
	isSchemaChange := slices.Contains(fields, "source") && slices.Contains(fields, "tableChanges")
	return !slices.Contains(fields, "op") && (isHeartbeat || isBoundary || isSchemaChange)
}

// Event reads a message's value as one.
func (m Message) Event() (*Event, error) {
	if m.value.Kind == document.Null {
		return &Event{Op: Tombstone}, nil
	}
	op := member(m.value, "op")
	if op.Kind != document.String {
		return nil, errEvent(`it is not a change event, which is an object with "op"`).
			WithHint("Send Debezium's whole envelope, without the ExtractNewRecordState transformation.")
	} else if !slices.Contains([]string{"c", "r", "u", "d", "t", "m"}, op.Text) {
		return nil, errEvent(`"op" is %.20q, and not one of c, r, u, d, t and m`, op.Text)
	}
	e, origin := &Event{Op: Op(op.Text[0]), before: m.member("before"), after: m.member("after")}, member(m.value, "source")
	if e.after.value.Kind != document.Object && (e.Op == Create || e.Op == Read || e.Op == Update) {
		return nil, errEvent(`an event whose "op" is %q needs an object for "after"`, op.Text)
	} else if kind := e.before.value.Kind; kind != document.Object && kind != document.Null {
		return nil, errEvent(`"before" is neither an object nor null`)
	}
	if e.logPlace = member(origin, "lsn").Text; e.Op != Read {
		// PostgreSQL's transaction.id differs from event to event, so it comes last.
		e.Transaction = cmp.Or(member(origin, "txId").Text, member(origin, "gtid").Text, member(origin, "commit_lsn").Text,
			member(member(m.value, "transaction"), "id").Text)
		e.Bounded, e.place = boundedOf(m.value), placeOf(origin)
	}
	nanoseconds := func(name string, unit int64) int64 {
		if n, err := strconv.ParseInt(member(m.value, name).Text, 10, 64); err == nil && n > 0 && n < math.MaxInt64/unit {
			return n * unit
		}
		return 0
	}
	e.Order = cmp.Or(nanoseconds("ts_ns", 1), nanoseconds("ts_us", 1e3), nanoseconds("ts_ms", 1e6))
	return e, nil
}

// HasRow reports whether the event has all of a row's fields.
func (e *Event) HasRow() bool { return e.Op == Create || e.Op == Read || e.Op == Update }

// HasSchema reports whether the event says what columns its table has.
func (e *Event) HasSchema() bool { return e.rowSchema() != nil }

// SharesSchema reports, cheaply, whether another event, which may be nil, is known to have the same.
func (e *Event) SharesSchema(other *Event) bool {
	return other != nil && e.rowSchema() == other.rowSchema()
}

func (e *Event) rowSchema() *field { return cmp.Or(e.after.schema, e.before.schema) }
