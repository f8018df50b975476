package s3

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
)

// digest stands for a set of objects. It is the exclusive or of their hashes, so adding one and removing it are the same.
type digest [sha256.Size]byte

func digestOf(o files.Object) digest {
	return sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", o.Name, o.Size, o.Version))
}

func (d *digest) flip(other digest) { subtle.XORBytes(d[:], d[:], other[:]) }
func (d *digest) has(bit int) bool  { return d[bit/8]>>(bit%8)&1 != 0 }

// position says which objects a copy has, in the same few bytes however many they are.
type position struct {
	// stamp grows with each change. It is about the time of the last, in milliseconds since 1970.
	stamp  int64
	count  int
	digest digest
}

func (p position) text() source.Position {
	return source.Position(fmt.Sprintf("%d:%d:%s", p.stamp, p.count, base64.RawURLEncoding.EncodeToString(p.digest[:])))
}

func parsePosition(text source.Position) (p position, ok bool) {
	parts := strings.Split(string(text), ":")
	if len(parts) != 3 {
		return p, false
	}
	// What does not parse gives another text.
	p.stamp, _ = strconv.ParseInt(parts[0], 10, 64)
	p.count, _ = strconv.Atoi(parts[1])
	sum, _ := base64.RawURLEncoding.DecodeString(parts[2])
	copy(p.digest[:], sum)
	return p, p.count >= 0 && p.text() == text
}

// doubtful is how many objects may be on either side of the copy's end. It leaves 64 of the digest's bits to prove the answer.
const doubtful = 96

// among finds the position's objects in a listing that goes from the oldest to the newest.
//
// They are about the first count of it, but notifications come out of order. So each object near that place is an
// unknown bit, and the digest gives 256 linear equations in those bits, which Gaussian elimination solves.
func (p position) among(all []files.Object) (held []files.Object, ok bool) {
	if p.count > len(all) {
		return nil, false
	}
	sure := max(p.count-doubtful, 0)
	held, near := slices.Clone(all[:sure]), all[sure:min(p.count+doubtful, len(all))]
	// A sum is the digest of some of near, of which members has a bit for each.
	type sum struct{ value, members digest }
	var pivots [8 * sha256.Size]*sum
	// reduce clears a sum's bits in turn, and returns the first that has no pivot, or -1.
	reduce := func(s *sum) int {
		for bit, pivot := range pivots {
			if !s.value.has(bit) {
				continue
			} else if pivot == nil {
				return bit
			}
			s.value.flip(pivot.value)
			s.members.flip(pivot.members)
		}
		return -1
	}
	for i, object := range near {
		s := &sum{value: digestOf(object)}
		s.members[i/8] = 1 << (i % 8)
		if bit := reduce(s); bit >= 0 {
			pivots[bit] = s
		}
	}
	rest := sum{value: p.digest}
	for _, object := range held {
		rest.value.flip(digestOf(object))
	}
	if reduce(&rest) >= 0 {
		return nil, false
	}
	for i, object := range near {
		if rest.members.has(i) {
			held = append(held, object)
		}
	}
	return held, len(held) == p.count
}
