//go:build integration

package cayenne

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pimento/storage/objstore"
	_ "pimento/storage/objstore/s3store"
	"pimento/tests/peers/seaweedfs"
)

// s3Variable holds an objstore.Remote as JSON. With it, fixtures keep their files there and not in memory.
const s3Variable = "PIMENTO_TEST_CAYENNE_S3"

func init() {
	if os.Getenv(s3Variable) == "" {
		return
	}
	newObjects = func(t testing.TB) objstore.Store {
		var remote objstore.Remote
		if err := json.Unmarshal([]byte(os.Getenv(s3Variable)), &remote); err != nil {
			t.Fatal(err)
		}
		remote.URLs[0] += "/" + rand.Text()
		return must(remote.Open(t.TempDir()))
	}
}

// TestOnS3 runs the package's tests again, but for those that are about a local directory.
func TestOnS3(t *testing.T) {
	remote := seaweedfs.Start(t, "lake").Remote("s3://lake")
	runAgain(t, s3Variable+"="+string(must(json.Marshal(remote))), "Reference|Scattered|DamagedFiles|OpenRefuses|SweepTakes")
}

// runAgain runs the package's tests, but for some, in a process with one more variable.
func runAgain(t *testing.T, variable, skipped string) {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), "-test.v", "-test.timeout=9m", "-test.parallel=4", "-test.skip=OnS3|OnTurso|"+skipped)
	cmd.Env = append(os.Environ(), variable)
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: TestAgainstModel") {
		t.Fatalf("%v\n%s", err, output)
	} else if testing.Verbose() {
		t.Logf("%s", output)
	}
}
