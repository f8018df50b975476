package dynamodb

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pimento/catalog/source"
	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	// finished stands in for the last sequence number of a shard that has been read to its end.
	finished   = "end"
	timeLayout = "2006-01-02T15:04:05.000Z07:00"
)

// position is written as its time, and then " shard=sequence number" for each shard.
type position struct {
	// time is one before which every change has been read.
	time time.Time
	// shards has the last record read of each, or "" for none. One leaves when a child takes its place.
	shards map[string]string
}

func (p position) text() source.Position {
	text := []byte(p.time.UTC().Format(timeLayout))
	for _, id := range slices.Sorted(maps.Keys(p.shards)) {
		text = append(text, " "+id+"="+p.shards[id]...)
	}
	return source.Position(text)
}

// parsePosition also takes a time alone, as SQL writes it.
func parsePosition(text source.Position) (position, error) {
	p, words := position{shards: map[string]string{}}, strings.Fields(string(text))
	for ; len(words) > 0 && strings.Contains(words[len(words)-1], "="); words = words[:len(words)-1] {
		id, sequence, _ := strings.Cut(words[len(words)-1], "=")
		p.shards[id] = sequence
	}
	written := []byte(strings.Join(words, " "))
	micros, err := datetime.ParseTimestampTZ(written, &datetime.Style{Zone: datetime.UTC}, 0)
	if p.time = datetime.ToTime(micros); err != nil || types.RefersToClock(written) || micros == math.MaxInt64 || micros == math.MinInt64 || p.time.UTC().Year() < 1970 || p.time.UTC().Year() > 9999 {
		return p, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not a position in DynamoDB's stream`, text).
			WithHint("Give a time after the write, such as now()::text.")
	}
	return p, nil
}

// Reached goes by the time alone, as shards have no common order.
func (*stream) Reached(have, wanted source.Position) (bool, error) {
	had, err := parsePosition(have)
	if err != nil {
		return false, err
	}
	want, err := parsePosition(wanted)
	return have == wanted || had.time.After(want.time), err
}
