package mongodb

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// clusterTime has seconds above a counter.
type clusterTime uint64

func timeOf(t bson.Timestamp) clusterTime { return clusterTime(t.T)<<32 | clusterTime(t.I) }

func (t clusterTime) timestamp() bson.Timestamp {
	return bson.Timestamp{T: uint32(t >> 32), I: uint32(t)}
}

func (t clusterTime) position() source.Position {
	return source.Position(fmt.Sprintf("%d,%d", t>>32, uint32(t)))
}

// timeOfToken reads the _data of a resume token, which starts with a type's tag and the cluster time.
func timeOfToken(data string) (clusterTime, bool) {
	const timestampTag = 0x82
	token, err := hex.DecodeString(data)
	if err != nil || len(token) < 9 || token[0] != timestampTag {
		return 0, false
	}
	return clusterTime(binary.BigEndian.Uint64(token[1:])), true
}

func parsePosition(position source.Position) (clusterTime, error) {
	first, second, _ := strings.Cut(string(position), ",")
	seconds, secondsErr := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
	counter, counterErr := strconv.ParseUint(strings.TrimSpace(second), 10, 32)
	if secondsErr == nil && counterErr == nil {
		return clusterTime(seconds<<32 | counter), nil
	} else if t, isToken := timeOfToken(string(position)); isToken {
		return t, nil
	}
	return 0, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not a position in MongoDB's change stream`, position).
		WithHint("Give the two numbers of a session's operationTime, such as 1767225600,3, or the _data of a resume token.")
}

func (stream) Reached(have, wanted source.Position) (bool, error) {
	had, err := parsePosition(have)
	if err != nil {
		return false, err
	}
	want, err := parsePosition(wanted)
	return had >= want, err
}
