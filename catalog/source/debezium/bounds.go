package debezium

import (
	"cmp"
	"strconv"
	"strings"

	"pimento/catalog/source/document"
)

// Bounded names an event's transaction and table as the topic of transactions does. It is zero unless the
// connector has provide.transaction.metadata, and writes a transaction's end without waiting for the next.
type Bounded struct {
	// Topic is that topic's usual name.
	Topic, Transaction, Table string
}

func boundedOf(envelope document.Value) Bounded {
	origin, id := member(envelope, "source"), member(member(envelope, "transaction"), "id").Text
	connector := member(origin, "connector").Text
	if id == "" || connector != "postgresql" && connector != "mysql" && connector != "mariadb" {
		return Bounded{}
	} else if connector == "postgresql" { // the event's own LSN follows
		id, _, _ = strings.Cut(id, ":")
	}
	return Bounded{member(origin, "name").Text + ".transaction", id, cmp.Or(member(origin, "schema").Text, member(origin, "db").Text) + "." + member(origin, "table").Text}
}

// Boundary is the BEGIN or the END of a transaction.
type Boundary struct {
	ID    string
	IsEnd bool
	// Time is the source's, in milliseconds since 1970, or 0 before Debezium 2.
	Time int64
	// Events is how many a transaction that ends has given some table, or -1 if it does not name that.
	Events int
}

// Boundary reads a message of the topic of transactions. Any other message has no ID.
func (m Message) Boundary(table string) Boundary {
	status := member(m.value, "status").Text
	if status != "BEGIN" && status != "END" {
		return Boundary{Events: -1}
	}
	b := Boundary{ID: member(m.value, "id").Text, IsEnd: status == "END", Events: -1}
	b.Time, _ = strconv.ParseInt(member(m.value, "ts_ms").Text, 10, 64)
	for _, collection := range member(m.value, "data_collections").Items {
		if b.IsEnd && member(collection, "data_collection").Text == table {
			b.Events, _ = strconv.Atoi(member(collection, "event_count").Text) // or else none is waited for
		}
	}
	return b
}

// Is compares a Boundary's ID.
func (b Bounded) Is(id string) bool {
	return id == b.Transaction || strings.HasPrefix(id, b.Transaction+":")
}
