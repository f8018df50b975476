package cache

import "testing"

func TestUsedValuesGetASecondChance(t *testing.T) {
	pool, evictions := NewPool(30), 0
	var slots [4]Slot[int]
	for i := range slots {
		slots[i].Put(pool, &i, 10, func() { evictions++ })
		slots[0].Get()
	}
	if slots[0].Get() == nil || slots[1].Get() != nil || evictions != 1 {
		t.Errorf("slots 0 and 1 hold %v and %v after %d evictions", slots[0].Get(), slots[1].Get(), evictions)
	}
	if winner := slots[3].Put(pool, new(int), 10, nil); *winner != 3 {
		t.Errorf("a second Put replaced the value with %d", *winner)
	}
	if slots[3].Drop(pool); slots[3].Get() != nil || pool.bytes != 20 {
		t.Errorf("the pool holds %d bytes after a Drop", pool.bytes)
	}
}
