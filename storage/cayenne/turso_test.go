//go:build integration

package cayenne

import (
	"os"
	"testing"

	_ "pimento/storage/metastore/turso"
)

// metastoreVariable names the engine of the fixtures' metastores.
const metastoreVariable = "PIMENTO_TEST_CAYENNE_METASTORE"

func init() { defaultMetastore = os.Getenv(metastoreVariable) }

// TestOnTurso runs the package's tests again with Turso in the place of SQLite.
func TestOnTurso(t *testing.T) { runAgain(t, metastoreVariable+"=turso", "Reference|Scattered") }
