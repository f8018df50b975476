package cayenne

import (
	"context"
	"errors"

	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/objstore"
)

var errNoColdTier = errors.New("it has files in a cold tier, but cayenne_datalake_location is not set")

// coldTier returns where a table's cold files go, or nil if it has no such tier.
func (s *Store) coldTier(definition *schema.Table) (objstore.Store, schema.Tier) {
	switch {
	case definition.Transient:
		return nil, schema.Tier{}
	case definition.Site.Cold != "":
		return s.remoteSite(definition.Site.Cold), definition.Tier
	}
	return s.options.Cold, s.options.Tier
}

func isCold(s *table.Segment) bool { return s.File != nil && s.File.Cold }
func isWarm(s *table.Segment) bool { return s.File != nil && !s.File.Cold }

func warmBytes(v *table.Version) (bytes int64) {
	for segment := range v.Segments {
		if isWarm(segment) {
			bytes += int64(segment.File.Size)
		}
	}
	return bytes
}

// promote is one step of the promoter. It rewrites a table's warm files into the cold tier once they take too much room.
func (s *Store) promote(ctx context.Context, id TableID) (again bool, err error) {
	state := s.Latest().table(id)
	if state == nil {
		return false, nil
	}
	cold, tier := s.coldTier(state.Schema)
	if cold == nil {
		return false, nil
	}
	_, err = s.rewriteTable(ctx, id, policy{lanes: fileLane, promotes: true,
		due:    func(v *table.Version) bool { return warmBytes(v) > tier.WarmMaxBytes },
		inputs: func(v *table.Version) [][]table.Segment { return s.options.limits.adjacent(v, isWarm) }})
	if err == nil {
		s.promoter.addAfter(id, tier.Interval)
	}
	return false, err
}

// claimColdTier does at start for the store's cold tier what is done for its data location.
func (s *Store) claimColdTier(identity, metastorePath string) error {
	if s.options.Cold == nil {
		return nil
	}
	data, err := inspect(s.options.Cold)
	if err != nil {
		return err
	} else if err := data.claim(identity, metastorePath, s.Latest().hasFilesIn(data.objects)); err != nil {
		return err
	}
	return data.sweep(s.Latest())
}
