package refresh

import (
	"path/filepath"

	"pimento/catalog"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
)

func (d *dataset) attachSite() error {
	site, _ := txn.SiteOf(d.copy.storage)
	if site == (catalog.DatasetSite{}) || d.isLoaded {
		return nil
	}
	return d.manager.engine.AttachSite(site, d.copy.storage.Remotes()...)
}

// exclusiveStreams are the parameters that name a stream which only one server may read.
var exclusiveStreams = []string{"pg_replication_slot", "mysql_replication_server_id", "s3_changes_queue_url"}

// checkOwnsStream keeps a server that has been restored from a backup off the streams of the original.
func (d *dataset) checkOwnsStream() error {
	for _, key := range exclusiveStreams {
		if d.manager.engine.Stores().Restored().AvoidsStreams && d.Params.Has(key) {
			dataDir, _ := d.manager.engine.Dirs()
			return pgerror.New(pgerror.ObjectInUse, "this server has been restored from a backup, and the original may use the same %s", key).
				WithHint("Remove that parameter; or, if no other server has its value, set avoids_streams to false in %s and restart.", filepath.Join(dataDir, txn.RestoredName))
		}
	}
	return nil
}
