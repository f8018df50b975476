package index

import "bytes"

// Probe calls found with the live positions of the entries that start with each
// key, and with that key's number. order lists the numbers by ascending key,
// without equal keys. If enough is positive, it is the most positions for one key.
func (c *Cursor) Probe(keys *Keys, order []uint32, enough int, found func(key, position uint32)) error {
	first, _ := c.bounds()
	if first == nil {
		return nil
	}
	for order = keys.from(order, first); len(order) > 0; order = keys.from(order[1:], c.key) {
		key := keys.Key(int(order[0]))
		if c.key == nil || !bytes.HasPrefix(c.key, key) {
			if err := c.seek(key); err != nil {
				return err
			}
		}
		for count := 0; c.key != nil && bytes.HasPrefix(c.key, key) && (enough == 0 || count < enough); {
			if position := c.position(); !c.Deleted.Has(position) {
				found(order[0], position)
				count++
			}
			if err := c.next(true); err != nil {
				return err
			}
		}
		if c.key == nil {
			break
		}
	}
	return nil
}

// from returns order without the keys that come before entry and do not start
// it. It gallops, since the first key is often the one.
func (k *Keys) from(order []uint32, entry []byte) []uint32 {
	isBefore := func(i int) bool {
		key := k.Key(int(order[i]))
		return bytes.Compare(key, entry[:min(len(key), len(entry))]) < 0
	}
	for len(order) > 0 && isBefore(0) {
		step := 1
		for 2*step < len(order) && isBefore(2*step-1) {
			step *= 2
		}
		order = order[step:]
	}
	return order
}
