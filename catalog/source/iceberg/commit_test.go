package iceberg

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	icetable "github.com/apache/iceberg-go/table"
)

// tableWith returns a table that shows some of the snapshots 1, 2, 3 and so on, of which each follows the one before.
func tableWith(t *testing.T, ids ...int) *table {
	var snapshots []string
	for _, id := range ids {
		snapshots = append(snapshots, fmt.Sprintf(`{"snapshot-id": %d, "parent-snapshot-id": %d, "timestamp-ms": 1, "manifest-list": "list"}`, id, id-1))
	}
	metadata, err := icetable.ParseMetadataBytes(fmt.Appendf(nil, `{"format-version": 1, "location": "s3://lake/t", "last-updated-ms": 1, "last-column-id": 0,
		"partition-spec": [], "schema": {"type": "struct", "fields": []}, "current-snapshot-id": %d, "snapshots": [%s]}`, ids[len(ids)-1], strings.Join(snapshots, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return newTable(metadata, "", nil)
}

func TestLostCommitIsNotRepeatedOverAGapInHistory(t *testing.T) {
	for _, c := range []struct {
		shown                   []int
		isUnanswered, isInDoubt bool
	}{{[]int{1, 2, 3}, true, false}, {[]int{2, 3}, true, false}, {[]int{3}, true, true}, {[]int{1, 3}, true, true}, {[]int{3}, false, false}} {
		a := &attempt{parent: tableWith(t, 1), isInDoubt: true, isUnanswered: c.isUnanswered}
		if err := (&committer{attempts: []*attempt{a}}).dispelDoubts(tableWith(t, c.shown...)); a.isInDoubt != c.isInDoubt || (err != nil) != c.isInDoubt {
			t.Errorf("%+v: in doubt %t, with %v", c, a.isInDoubt, err)
		}
	}
}

func TestOnlyAThrottledCommitIsSentAgain(t *testing.T) {
	for first, want := range map[int]int{http.StatusTooManyRequests: http.StatusOK, http.StatusServiceUnavailable: http.StatusServiceUnavailable} {
		var calls atomic.Int32
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); calls.Add(1) == 1 || string(body) != "commit" {
				w.WriteHeader(first)
			}
		}))
		defer service.Close()
		response, err := (&http.Client{Transport: transport{service.Client().Transport}}).Post(service.URL, "", strings.NewReader("commit"))
		if err != nil {
			t.Fatal(err)
		} else if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("after %d: got %d", first, response.StatusCode)
		}
	}
}
