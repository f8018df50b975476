package cluster

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/lists"
)

func TestPlacementStaysEven(t *testing.T) {
	random, p := rand.New(rand.NewPCG(1, 2)), newPlacement(1000)
	p.add("always")
	for range 300 {
		if executor := fmt.Sprint(random.IntN(6)); random.IntN(2) == 0 {
			p.add(executor)
		} else {
			p.remove(executor)
		}
		var partitions []Partition
		for distribution, count := range []int{1, 7, random.IntN(50)} {
			for key := range count {
				partitions = append(partitions, Partition{fmt.Sprint(distribution), fmt.Sprint(key)})
			}
		}
		p.keep(partitions)
		for p.isChanged = true; p.isChanged; p.balance(5) {
			p.isChanged = false
		}
		if len(p.owners) != len(partitions) {
			t.Fatalf("%d of %d partitions are assigned", len(p.owners), len(partitions))
		}
		for _, distribution := range []string{"0", "1", "2"} {
			counts := lists.MapOrNil(slices.Collect(maps.Values(p.loads)), func(load map[string]int) int { return load[distribution] })
			if slices.Max(counts)-slices.Min(counts) > 1 {
				t.Fatalf("the executors have %v partitions of a table", counts)
			}
		}
	}
}

func FuzzReadFrame(f *testing.F) {
	f.Add([]byte("r\x02\x00\x00\x00ab"))
	f.Add([]byte("o\xff\xff\xff\xffab"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, body, err := readFrame(bytes.NewReader(data)); err == nil && !bytes.HasPrefix(data[frameHeaderBytes:], body.Bytes()) {
			t.Errorf("read %q", body)
		}
	})
}
