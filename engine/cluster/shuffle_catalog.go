package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pimento/planner/shuffle"
)

// The names under which each query brings its own login, so that a catalog holds no secret.
const userCredential, passwordCredential = "pimento_user", "pimento_password"

// catalogs is a scheduler's in Trino: one for each executor.
type catalogs struct {
	// prefix starts their names, which go on with digests of the executor's address and of the properties.
	prefix string
	// known has a key for each name that Trino has had.
	known sync.Map
}

type leafCatalog struct{ name, properties string }

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// catalogPrefix outlasts a restart, and differs between the clusters that share a Trino.
func catalogPrefix(stateFile string) string {
	// At worst, two clusters drop each other's catalogs and make them again.
	host, _ := os.Hostname()
	path, _ := filepath.Abs(stateFile)
	return "pimento_" + digest(host+path) + "_"
}

// of takes the certificate that an executor will show, or none. Trino trusts just that one.
func (c *catalogs) of(executor string, certificate []byte) leafCatalog {
	options := url.Values{"sslmode": {"disable"}, "gssEncMode": {"disable"}, "connectTimeout": {fmt.Sprint(silenceTime.Seconds())}}
	if len(certificate) > 0 {
		options.Set("sslmode", "verify-full")
		options.Set("sslfactory", "org.postgresql.ssl.SingleCertValidatingFactory")
		options.Set("sslfactoryarg", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	}
	properties := fmt.Sprintf(`"connection-url" = %s, "user-credential-name" = '%s', "password-credential-name" = '%s'`,
		shuffle.Quote("jdbc:postgresql://"+executor+"/postgres?"+options.Encode()), userCredential, passwordCredential)
	// The leaves have done all that they can. Only the keys of joins are still of use to them.
	for _, feature := range []string{"statistics", "join-pushdown", "aggregation-pushdown", "topn-pushdown", "complex-expression-pushdown"} {
		properties += `, "` + feature + `.enabled" = 'false'`
	}
	return leafCatalog{c.prefix + digest(executor) + digest(properties), properties}
}

func (c *catalogs) areKnown(wanted map[string]leafCatalog) bool {
	for _, catalog := range wanted {
		if _, isKnown := c.known.Load(catalog.name); !isKnown {
			return false
		}
	}
	return true
}

// createCatalogs makes those that Trino lacks, and drops those that no executor has use for. Its error is no *QueryError.
func (s *shuffler) createCatalogs(ctx context.Context, wanted map[string]leafCatalog) (wereMissing bool, _ error) {
	var existing []string
	err := s.client.Query(ctx, "SHOW CATALOGS", nil, func(row []any) error {
		if name := fmt.Sprint(row...); strings.TrimRight(name, "0123456789abcdef") == s.catalogs.prefix {
			existing = append(existing, name)
		}
		return nil
	})
	if err != nil {
		return false, fmt.Errorf("listing its catalogs: %v", err)
	}
	for _, catalog := range wanted {
		if !slices.Contains(existing, catalog.name) {
			if err := s.client.Query(ctx, "CREATE CATALOG IF NOT EXISTS "+catalog.name+" USING postgresql WITH ("+catalog.properties+")", nil, ignoreRow); err != nil {
				return false, fmt.Errorf("creating a catalog, which needs catalog.management=dynamic: %v", err)
			}
			wereMissing = true
		}
		s.catalogs.known.Store(catalog.name, nil)
	}
	executors := s.executorsUp()
	for _, name := range existing {
		if !slices.ContainsFunc(executors, func(executor string) bool {
			catalog, isWanted := wanted[executor]
			return name == catalog.name || !isWanted && strings.HasPrefix(name, s.catalogs.prefix+digest(executor))
		}) {
			s.catalogs.known.Delete(name)
			// Trino 434 would take quotes for a part of the name. If this fails, it is tried again the next time.
			_ = s.client.Query(ctx, "DROP CATALOG IF EXISTS "+name, nil, ignoreRow)
		}
	}
	return wereMissing, nil
}
