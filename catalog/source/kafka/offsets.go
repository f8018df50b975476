package kafka

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// atStart is the position of a copy that has read nothing, and begins with whatever the topic still has.
const atStart source.Position = "start"

// offsets has the next one of each partition. That of any other is 0.
type offsets map[int32]int64

// position writes them as 0:15,1:7.
func (o offsets) position() source.Position {
	var text []byte
	for _, partition := range slices.Sorted(maps.Keys(o)) {
		text = append(strconv.AppendInt(text, int64(partition), 10), ':')
		text = append(strconv.AppendInt(text, o[partition], 10), ',')
	}
	return source.Position(strings.TrimSuffix(string(text), ","))
}

// parseOffsets returns nil for atStart. It takes a lone number for partition 0's, and ignores what follows an @ or a #.
func parseOffsets(position source.Position) (offsets, error) {
	if position == atStart {
		return nil, nil
	}
	text, _, _ := strings.Cut(string(position), "@")
	text, _, _ = strings.Cut(text, "#")
	if !strings.Contains(text, ":") {
		text = "0:" + text
	}
	o := offsets{}
	for item := range strings.SplitSeq(text, ",") {
		first, second, _ := strings.Cut(strings.TrimSpace(item), ":")
		partition, partitionErr := strconv.ParseUint(first, 10, 31)
		offset, offsetErr := strconv.ParseUint(second, 10, 63)
		if partitionErr != nil || offsetErr != nil {
			return nil, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not a position in a topic`, position).
				WithHint("Give partitions with the offsets that follow their last messages, such as 0:15,1:7.")
		}
		o[int32(partition)] = max(o[int32(partition)], int64(offset))
	}
	return o, nil
}

// before returns how many offsets lie between o and some others.
func (o offsets) before(others offsets) (count int64) {
	for partition, offset := range others {
		count += min(max(offset-o[partition], 0), math.MaxInt64-count)
	}
	return count
}
