package kafka

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source/debezium"
)

func TestOnlyAnOpenTransactionIsWaitedForWithoutEnd(t *testing.T) {
	message := func(status string, id int) string {
		return fmt.Sprintf(`{"status":%q,"id":"%d:1","ts_ms":%[2]d,"data_collections":[{"data_collection":"public.other","event_count":1}]}`, status, id)
	}
	for name, c := range map[string]struct {
		messages []string
		waits    bool
	}{
		"expired":                  {nil, false},
		"open":                     {[]string{message("END", 6), message("BEGIN", 7)}, true},
		"open while others repeat": {[]string{message("BEGIN", 7), message("BEGIN", 6), message("END", 6)}, true},
		"ended without the table":  {[]string{message("BEGIN", 7), message("END", 7)}, false},
		"followed by another":      {[]string{message("BEGIN", 7), message("BEGIN", 8)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := func(err error) {
				if t.Helper(); err != nil {
					t.Fatal(err)
				}
			}
			of := debezium.Bounded{Topic: "shop.transaction", Transaction: "7", Table: "public.t"}
			fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, of.Topic))
			check(err)
			defer fake.Close()
			s := &events{topic: &topic{cluster: &cluster{servers: fake.ListenAddrs()}}, reader: &debezium.Reader{}}
			client, err := s.connect()
			check(err)
			defer client.Close()
			for _, text := range c.messages {
				check(client.ProduceSync(t.Context(), &kgo.Record{Topic: of.Topic, Value: []byte(text)}).FirstErr())
			}
			// The table's own topic has nothing more.
			s.name = of.Topic
			r, err := s.read(t.Context(), func(e *extent) (offsets, error) { return e.ends, nil })
			check(err)
			defer r.client.Close()
			x := &transactions{merge: merge{source: s, reader: r}, ends: &ends{source: s}, bounded: of, changed: 1, last: &kgo.Record{Timestamp: time.Now()}}
			defer x.ends.close()
			waits := func(silence time.Duration) bool {
				x.lastAt = time.Now().Add(-silence)
				left, err := x.timeLeft(t.Context())
				check(err)
				return left > 0
			}
			for isRead := false; !isRead; isRead = x.ends.reader.isAtEnd() {
				if !waits(time.Second) {
					t.Fatal("it has ended at once")
				}
			}
			if got := waits(missingTime); got != c.waits {
				t.Errorf("after a long silence, it waits: %t", got)
			}
		})
	}
}
