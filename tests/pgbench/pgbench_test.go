//go:build integration

package pgbench

import (
	"testing"
	"time"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestBalancesHold(t *testing.T) {
	database, err := Initialize(t.Context(), peers.Installation(t, peers.Oracle), server.Start(t).Uncached().URL("postgres"), 2)
	if err == nil {
		_, err = database.Run(t.Context(), 3*time.Second)
	}
	if err != nil {
		t.Fatal(err)
	}
}
