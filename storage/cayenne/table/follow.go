package table

import "slices"

// Follow returns the address in v of a row that an earlier version has at an
// address. It reports false if the row has been deleted or updated since.
func (v *Version) Follow(earlier *Version, address Address) (Address, bool) {
	start := NewLocator(earlier).locate(address.Segment())
	if start == nil {
		return 0, false
	}
	for id := start.Identity; ; {
		partition := v.Partition(id.Partition)
		if at := partition.find(id); at >= 0 {
			return address, !partition.Segments[at].Deleted.Has(address.Position())
		}
		m := id.moved.Load()
		if m == nil || int(address.Position()) >= len(m.addresses) || m.addresses[address.Position()] == 0 {
			return 0, false
		}
		address = m.addresses[address.Position()]
		id = m.targets[slices.IndexFunc(m.targets, func(target *Identity) bool { return target.ID == address.Segment() })]
	}
}

// SoleNewRow returns the address of the uncommitted row that v has and an earlier version lacks, if there is just one.
func (v *Version) SoleNewRow(earlier *Version) (address Address, isSole bool) {
	added := 0
	for s := range v.Segments {
		if s.ID < FirstPrivateID {
			continue
		}
		rows := s.Rows()
		if before := earlier.segment(s.Identity); before != nil {
			rows -= before.Rows()
		}
		if added += rows; rows > 0 {
			address = MakeAddress(s.ID, s.Rows()-1)
		}
	}
	return address, added == 1
}
