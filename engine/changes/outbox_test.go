package changes

import (
	"slices"
	"testing"
)

func FuzzReceipt(f *testing.F) {
	f.Add([]byte{0, 0, 3, 0, 9}, "owner 1+2 7+0")
	f.Add([]byte{1}, "owner 1+99999999999")
	f.Fuzz(func(t *testing.T, gaps []byte, text string) {
		var writes []pendingWrite
		var ids []int64
		for i, id := 0, int64(0); i < len(gaps); i++ {
			id += 1 + int64(gaps[i])
			writes, ids = append(writes, pendingWrite{id: id}), append(ids, id)
		}
		receipt := receiptOf("owner", writes)
		if got := idsOf("owner", receipt); !slices.Equal(got, ids) || idsOf("own", receipt) != nil {
			t.Errorf("%q gives %v, want %v", receipt, got, ids)
		}
		if got := idsOf("owner", text); len(got) > maxRun+1 {
			t.Errorf("%q gives %d IDs", text, len(got))
		}
	})
}
