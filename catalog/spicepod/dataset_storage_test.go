package spicepod

import (
	"fmt"
	"strings"
	"testing"
)

func TestDatasetDirectoriesMustGoTogether(t *testing.T) {
	const differ = `without a shared cayenne_metadata_dir: "one" (/mnt/a), "s.two" (/mnt/b); set the same`
	for _, c := range [][3]string{
		{"cayenne_file_path: /mnt/a", "cayenne_file_path: /mnt/a/", ""},
		{"cayenne_file_path: /mnt/a", "", ""},
		{"cayenne_file_path: /mnt/a, cayenne_metadata_dir: /mnt/am", "cayenne_file_path: /mnt/b, cayenne_metadata_dir: 'file:///mnt/am/'", ""},
		{"cayenne_file_path: /mnt/a", "cayenne_file_path: /mnt/b", differ},
		{"cayenne_file_path: /mnt/a, cayenne_metadata_dir: /m", "cayenne_file_path: /mnt/b", differ},
		{"cayenne_file_path: /mnt/a, cayenne_metadata_dir: /m", "cayenne_file_path: /mnt/b, cayenne_metadata_dir: /n", differ},
		{"cayenne_file_path: /mnt/a, cayenne_metadata_dir: /mnt/a", "", `of dataset "one", /mnt/a, is inside the cayenne_file_path of "one" (/mnt/a)`},
		{"cayenne_file_path: /mnt/a", "cayenne_metadata_dir: /mnt/a/m", `of dataset "s.two", /mnt/a/m, is inside the cayenne_file_path of "one" (/mnt/a)`},
	} {
		const dataset = "- {from: 'file:x.csv', name: %s, acceleration: {engine: cayenne, mode: file, params: {%s}}}\n"
		_, err := Parse("pod.yaml", fmt.Appendf(nil, "datasets:\n"+dataset+dataset, "one", c[0], "s.two", c[1]))
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v", c, err)
		}
	}
}
