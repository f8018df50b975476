package table

import (
	"slices"

	"pimento/sql/scan"
)

// maxAlternatives is the most arms of an OR that a scan looks into.
const maxAlternatives = 256

// alternatives holds a builder for each arm of a request's OR, or none. They
// only tell where an arm's rows cannot be; the caller rechecks the OR.
type alternatives []*scanBuilder

func (v *Version) newAlternatives(request scan.Request) (arms alternatives) {
	if len(request.Alternatives) > maxAlternatives {
		return nil
	}
	for _, filters := range request.Alternatives {
		arm := request
		arm.Filters, arm.Alternatives = slices.Concat(filters, request.Filters), nil
		arms = append(arms, v.newScanBuilder(arm))
	}
	return arms
}

// find returns the positions that the arms' indexes find in a segment, and the
// names of those indexes. It reports false unless every arm's lookup is narrow.
func (arms alternatives) find(s *Segment) (hits []uint32, names []string, narrow bool, err error) {
	if len(arms) == 0 || slices.ContainsFunc(arms, func(arm *scanBuilder) bool { return arm.lookup == nil }) {
		return nil, nil, false, nil
	}
	for _, arm := range arms {
		found, narrow, err := arm.lookup.find(s)
		if err != nil || !narrow {
			return nil, nil, false, err
		}
		if hits = append(hits, found...); !slices.Contains(names, arm.lookup.index.Name) {
			names = append(names, arm.lookup.index.Name)
		}
	}
	slices.Sort(hits)
	return slices.Compact(hits), names, true, nil
}

// reach reports whether a zone's bounds leave room for some arm.
func (arms alternatives) reach(s *Segment, zone int) (bool, error) {
	for _, arm := range arms {
		if _, possible, err := arm.checkZone(s, zone, ^filterSet(0)); possible || err != nil {
			return possible, err
		}
	}
	return len(arms) == 0, nil
}
