package refresh

import (
	"pimento/catalog"
	"pimento/storage/objstore"
)

// site returns where the dataset's rows are to be kept.
func (d *dataset) site() (site catalog.DatasetSite, tier catalog.DatasetTier) {
	s := d.copy.storage
	site = catalog.DatasetSite{Files: s.Files(), MetadataDir: s.MetadataDir, Metastore: s.Metastore}
	if lake := s.Datalake; lake != nil {
		site.Cold = lake.Remote.String()
		tier = catalog.DatasetTier{WarmMaxBytes: lake.WarmMaxBytes, Interval: lake.PromotionInterval, FileBytes: lake.TargetFileSize}
	}
	return site, tier
}

func (d *dataset) attachSite() error {
	site, _ := d.site()
	if site == (catalog.DatasetSite{}) || d.isLoaded {
		return nil
	}
	var cold *objstore.Remote
	if lake := d.copy.storage.Datalake; lake != nil {
		cold = &lake.Remote
	}
	return d.manager.engine.AttachSite(site, d.copy.storage.Remote, cold)
}
