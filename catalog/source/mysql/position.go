package mysql

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/google/uuid"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// place is an offset in a file of the log.
type place struct {
	file   string
	offset uint64
}

func (p place) String() string { return p.file + ":" + strconv.FormatUint(p.offset, 10) }

// split returns the parts of the file's name.
func (p place) split() (base, number string) {
	dot := strings.LastIndexByte(p.file, '.') + 1
	return p.file[:dot], p.file[dot:]
}

func (p place) compare(other place) int {
	_, a := p.split()
	_, b := other.split()
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b), cmp.Compare(p.offset, other.offset))
}

// bytesBefore takes the ends of the log's files, and returns how much of them follows the place.
func (p place) bytesBefore(ends []place) (bytes int64) {
	for _, end := range ends {
		if end.compare(p) > 0 {
			if bytes += int64(end.offset); end.file == p.file {
				bytes -= int64(p.offset)
			}
		}
	}
	return bytes
}

// position is a source.Position. If it has GTIDs they decide, and its place, which may be empty, only serves those who wait for one.
type position struct {
	place
	// created is when the file was begun, or 0. It tells files of one name apart.
	created uint32
	gtids   gtidSet
	// isSnapshot says that a copy's rows may be newer than this.
	isSnapshot bool
}

const noGTIDs = "none"

func (p position) encode() source.Position {
	var parts []string
	if p.file != "" {
		if parts = append(parts, p.String()); p.created != 0 && p.gtids == nil {
			parts[0] += "@" + strconv.FormatUint(uint64(p.created), 10)
		}
	}
	if p.gtids != nil {
		parts = append(parts, cmp.Or(p.gtids.String(), noGTIDs))
	}
	if p.isSnapshot {
		parts = append(parts, "snapshot")
	}
	return source.Position(strings.Join(parts, " "))
}

var positionForm = regexp.MustCompile(`(?s)^\s*(?:(.+\.\d{6,}):(\d{1,18})(?:@(\d{1,10}))?)?(.*?)( snapshot)?$`)

func parsePosition(text source.Position) (p position, _ error) {
	match := positionForm.FindStringSubmatch(string(text))
	p.file, p.isSnapshot = match[1], match[5] != ""
	p.offset, _ = strconv.ParseUint(match[2], 10, 64) // 0 if there is none
	created, _ := strconv.ParseUint(match[3], 10, 32)
	p.created = uint32(created)
	if set := strings.TrimSpace(match[4]); set == noGTIDs {
		p.gtids = gtidSet{}
	} else if set != "" || p.file == "" {
		if p.gtids = parseGTIDs(set); p.gtids == nil {
			return p, errPosition(`"%s" is not a position in MySQL's binary log`, text)
		}
	}
	return p, nil
}

func errPosition(format string, args ...any) error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...).
		WithHint("Give the file and the offset of SHOW BINARY LOG STATUS, as in binlog.000002:157, or with gtid_mode=ON the value of @@gtid_executed.")
}

// has takes a position of the same kind.
func (p position) has(other position) bool {
	if other.gtids != nil {
		return p.gtids.contains(other.gtids)
	}
	return p.file != "" && p.compare(other.place) >= 0
}

func (*binlog) Reached(have, wanted source.Position) (bool, error) {
	had, err := parsePosition(have)
	if err != nil {
		return false, err
	}
	want, err := parsePosition(wanted)
	ours, _ := had.split()
	switch theirs, _ := want.split(); {
	case err != nil:
		return false, err
	case want.gtids != nil && had.gtids == nil:
		return false, errPosition("the source's gtid_mode is not ON, so a GTID set is no position")
	case want.gtids == nil && had.file != "" && ours != theirs:
		return false, errPosition(`"%s" is not a file of the source's log, which is at %s`, want.file, had.file)
	}
	return had.has(want), nil
}

// origin is what numbers transactions: a server, and perhaps a tag.
type origin struct {
	server uuid.UUID
	tag    string
}

// gtidSet is a set of transactions. The library's own knows no tags.
type gtidSet map[origin]wire.IntervalSlice

var (
	intervalForm = regexp.MustCompile(`^([1-9]\d{0,17})(?:-([1-9]\d{0,17}))?$`)
	tagForm      = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,31}$`)
)

// parseGTIDs returns nil for a text that is not a set.
func parseGTIDs(text string) gtidSet {
	set := gtidSet{}
	for list := range strings.SplitSeq(strings.ToLower(text), ",") {
		if list = strings.TrimSpace(list); list == "" {
			continue
		}
		parts := strings.Split(list, ":")
		server, err := uuid.Parse(parts[0])
		if err != nil || !intervalForm.MatchString(parts[len(parts)-1]) || len(parts) == 1 {
			return nil
		}
		from := origin{server: server}
		for _, part := range parts[1:] {
			if tagForm.MatchString(part) {
				from.tag = part
				continue
			}
			match := intervalForm.FindStringSubmatch(part)
			if match == nil {
				return nil
			}
			first, _ := strconv.ParseInt(match[1], 10, 64) // the form has bounded them
			last, _ := strconv.ParseInt(cmp.Or(match[2], match[1]), 10, 64)
			if last < first {
				return nil
			}
			set[from] = append(set[from], wire.Interval{Start: first, Stop: last + 1})
		}
	}
	for from, intervals := range set {
		set[from] = intervals.Normalize()
	}
	return set
}

func (s gtidSet) origins() []origin {
	return slices.SortedFunc(maps.Keys(s), func(a, b origin) int {
		return cmp.Or(slices.Compare(a.server[:], b.server[:]), cmp.Compare(a.tag, b.tag))
	})
}

func (s gtidSet) String() string {
	var text []byte
	for i, from := range s.origins() {
		if i > 0 {
			text = append(text, ',')
		}
		if text = append(text, from.server.String()...); from.tag != "" {
			text = append(text, ":"+from.tag...)
		}
		for _, in := range s[from] {
			if text = fmt.Append(text, ":", in.Start); in.Stop-1 > in.Start {
				text = fmt.Append(text, "-", in.Stop-1)
			}
		}
	}
	return string(text)
}

// gtid is one transaction.
type gtid struct {
	origin
	number int64
}

func (id gtid) interval() wire.Interval { return wire.Interval{Start: id.number, Stop: id.number + 1} }

func (s gtidSet) add(id gtid) { s[id.origin] = append(s[id.origin], id.interval()).Normalize() }

func (s gtidSet) has(id gtid) bool { return s[id.origin].Contain(wire.IntervalSlice{id.interval()}) }

func (s gtidSet) contains(other gtidSet) bool {
	for from, intervals := range other {
		if !s[from].Contain(intervals) {
			return false
		}
	}
	return true
}

// common returns a new set of the transactions that both have.
func (s gtidSet) common(other gtidSet) gtidSet {
	both := gtidSet{}
	for from, intervals := range s {
		for _, a := range intervals {
			for _, b := range other[from] {
				if in := (wire.Interval{Start: max(a.Start, b.Start), Stop: min(a.Stop, b.Stop)}); in.Start < in.Stop {
					both[from] = append(both[from], in)
				}
			}
		}
	}
	return both
}

// binary is the form that COM_BINLOG_DUMP_GTID takes. Only a server that has tags is sent the newer one.
func (s gtidSet) binary() []byte {
	origins, count := s.origins(), uint64(len(s))
	isTagged := slices.ContainsFunc(origins, func(from origin) bool { return from.tag != "" })
	if isTagged {
		count = 1<<56 | count<<8 | 1
	}
	data := binary.LittleEndian.AppendUint64(nil, count)
	for _, from := range origins {
		if data = append(data, from.server[:]...); isTagged {
			data = append(append(data, byte(len(from.tag)<<1)), from.tag...)
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(len(s[from])))
		for _, in := range s[from] {
			data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, uint64(in.Start)), uint64(in.Stop))
		}
	}
	return data
}
