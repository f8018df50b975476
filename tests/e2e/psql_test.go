//go:build integration

package e2e

import (
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// stageAndMerge is the usual life of a catalog table: a staging table takes
// its shape, is filled, and is merged into it.
const stageAndMerge = `
\set QUIET off
CREATE TABLE warehouse.retail.sales (
  sale_id BIGINT,
  buyer_id BIGINT,
  amount DOUBLE
) PARTITION BY (bucket(50, sale_id));
CREATE TABLE IF NOT EXISTS warehouse.retail.incoming
  LIKE warehouse.retail.sales;
CREATE TABLE IF NOT EXISTS warehouse.retail.incoming LIKE warehouse.retail.sales;
INSERT INTO warehouse.retail.sales VALUES (1, 100, 1.5), (2, 200, 2.5);
COPY warehouse.retail.incoming FROM STDIN (FORMAT csv);
2,200,4.25
3,300,8
\.
MERGE INTO warehouse.retail.sales s USING warehouse.retail.incoming i ON s.sale_id = i.sale_id
  WHEN MATCHED THEN UPDATE SET amount = i.amount
  WHEN NOT MATCHED THEN INSERT VALUES (i.sale_id, i.buyer_id, i.amount);
SELECT * FROM warehouse.retail.sales ORDER BY sale_id;
`

const stageAndMergeOutput = `CREATE TABLE
CREATE TABLE
NOTICE:  42P07
CREATE TABLE
INSERT 0 2
COPY 2
MERGE 2
sale_id|buyer_id|amount
1|100|1.5
2|200|4.25
3|300|8
(3 rows)
`

func TestCatalogThroughPsql(t *testing.T) {
	client := peers.Installation(t, peers.Oracle)
	for name, params := range map[string]string{
		"default":     "",
		"directories": "params: {cayenne_data_dir: " + t.TempDir() + "/tables, cayenne_metadata_dir: " + t.TempDir() + "/metadata}",
		"large files": "params: {cayenne_target_file_size_mb: '256'}",
	} {
		t.Run(name, func(t *testing.T) {
			pod := writePod(t, t.TempDir(), "catalogs:\n  - from: cayenne\n    name: warehouse\n    "+params)
			pimento := server.Start(t, "--spicepod", pod)
			got, err := client.Psql(t.Context(), pimento.URL("postgres"), stageAndMerge)
			must(t, err)
			if got != stageAndMergeOutput {
				t.Errorf("got:\n%s\nwant:\n%s", got, stageAndMergeOutput)
			}
		})
	}
}
