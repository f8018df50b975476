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

// End reads a message of the topic of transactions. If it ends one that has changed a table, it returns that one's ID and the number of the table's events.
func (m Message) End(table string) (id string, events int) {
	if member(m.value, "status").Text != "END" {
		return "", 0
	}
	for _, collection := range member(m.value, "data_collections").Items {
		if member(collection, "data_collection").Text == table {
			events, _ = strconv.Atoi(member(collection, "event_count").Text) // or else none is waited for
			return member(m.value, "id").Text, events
		}
	}
	return "", 0
}

// Is compares an ID that End has returned.
func (b Bounded) Is(id string) bool {
	return id == b.Transaction || strings.HasPrefix(id, b.Transaction+":")
}
