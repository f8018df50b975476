package metrics

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"pimento/catalog/source"
	"pimento/engine/changes"
)

// streamMeasure is one figure of a dataset that follows a stream. It is negative if it is not known.
type streamMeasure struct {
	kind       prometheus.ValueType
	name, help string
	read       func(*changes.Status) int64
}

func changeCount(name string, operation source.Operation) streamMeasure {
	return streamMeasure{counter, name + "_total", "Row events of that kind that have been applied.", func(s *changes.Status) int64 { return s.Changes[operation] }}
}

var (
	lagTime = streamMeasure{gauge, "lag_ms", "Age of the last moment of the source that the copy has all of.", func(s *changes.Status) int64 {
		if s.Lag < 0 {
			return -1
		}
		return s.Lag.Milliseconds()
	}}
	lagRecords = streamMeasure{gauge, "lag_records", "Messages that the source has and the stream has not read.", func(s *changes.Status) int64 { return s.LagRecords }}
	// logMeasures are those that Spice has for PostgreSQL and MySQL.
	logMeasures = []streamMeasure{lagTime,
		{gauge, "lag_bytes", "Bytes of the source's log that have not been read.", func(s *changes.Status) int64 { return s.LagBytes }},
		{counter, "transactions_total", "Source transactions that have changed the copy.", func(s *changes.Status) int64 { return s.Transactions }},
		changeCount("inserts", source.Insert), changeCount("updates", source.Update), changeCount("deletes", source.Delete),
		{counter, "reconnects_total", "Times that the stream has failed.", func(s *changes.Status) int64 { return s.Reconnects }}}
	pendingWrites = streamMeasure{gauge, "pending_writes", "Writes to the copy that have not come back from the source.", func(s *changes.Status) int64 { return s.PendingWrites }}
)

var streamFamilies = slices.Concat(
	perStream("dataset_replication_", "dataset", "", append([]streamMeasure{lagRecords, pendingWrites, changeCount("truncates", source.Truncate)}, logMeasures...)...),
	perStream("dataset_postgres_replication_", "name", "postgres", logMeasures...),
	perStream("dataset_mysql_replication_", "dataset", "mysql", logMeasures...),
	perStream("dataset_dynamodb_", "dataset", "dynamodb", lagTime),
	perStream("dataset_kafka_", "dataset", "kafka", lagRecords.named("records_lag")),
	perStream("dataset_debezium_", "dataset", "debezium", lagRecords.named("records_lag")),
	[]family{labelled(gauge, "dataset_goal_missed", "1 while a dataset misses a goal that it has, or else 0.", []string{"dataset", "goal"}, emitGoals)})

func (m streamMeasure) named(name string) streamMeasure {
	m.name = name
	return m
}

// perStream has a series for each dataset of a connector, or of any if that is "".
func perStream(prefix, label, connector string, measures ...streamMeasure) (families []family) {
	for _, m := range measures {
		families = append(families, labelled(m.kind, prefix+m.name, m.help, []string{label}, func(r *reading, emit func(int64, ...string)) {
			for _, s := range r.datasets {
				if s.Stream != nil && (connector == "" || connector == s.Connector) && m.read(s.Stream) >= 0 {
					emit(m.read(s.Stream), s.Label())
				}
			}
		}))
	}
	return families
}

func emitGoals(r *reading, emit func(int, ...string)) {
	for _, s := range r.datasets {
		if s.Stream == nil {
			continue
		}
		for goal, isMissed := range s.Stream.Goals {
			emit(map[bool]int{true: 1}[isMissed], s.Label(), goal)
		}
	}
}
