package spicepod

import (
	"os"
	"slices"
)

// OpenSecretWarning is what to say of a file with a secret that OthersCanRead.
const OpenSecretWarning = "other users can read a file that holds a secret; run chmod 600 on it"

// keyFileParameters are those of connectors that name a file with a private key.
var keyFileParameters = []string{"bigquery_credentials_file", "http_tls_client_key_file", "kafka_ssl_key_location"}

// OthersCanRead reports whether a path is that of a file which is open to its group or to all.
func OthersCanRead(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o044 != 0
}

// secretFiles returns the dotenv files, and the files of private keys, that a pod names. They need not exist.
func (d *decoder) secretFiles(pod *Pod) []string {
	files := d.keyFiles
	for _, store := range d.stores {
		files = append(files, d.filesOf(store)...)
	}
	for _, dataset := range pod.Datasets {
		for _, key := range keyFileParameters {
			if dataset.Params.Has(key) {
				files = append(files, dataset.Params.Reader().Path(key))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
