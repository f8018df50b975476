package copyformat

import "pimento/sql/vector"

// heldBatch is a batch that waits to be emitted, and the records that it came from.
type heldBatch struct {
	batch   *vector.Batch
	records []record
}

// ParseAhead is Parse for a caller that must take its turn with the rows. It
// parses the whole Block, and calls wait before it emits the first batch.
func (p *Parser) ParseAhead(b *Block, wait func(), emit func(*vector.Batch) error) error {
	count := 0
	bad := p.Parse(b, func(batch *vector.Batch) error {
		if count == len(p.held) {
			p.held = append(p.held, heldBatch{batch: vector.NewBatch(p.kinds)})
		}
		p.batch, p.held[count] = p.held[count].batch, heldBatch{batch, p.parsed}
		count++
		return nil
	})
	wait()
	for _, held := range p.held[:count] {
		p.parsed = held.records
		if err := emit(held.batch); err != nil {
			return err
		}
	}
	return bad
}
