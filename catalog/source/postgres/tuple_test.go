package postgres

import (
	"testing"

	"pimento/catalog/source"
	"pimento/sql/types"
)

const updateMessage = "U\x00\x00\x40\x00" + "K\x00\x02t\x00\x00\x00\x011n" + "N\x00\x02t\x00\x00\x00\x012u"

func twoColumns() rowDecoder {
	return newRowDecoder(source.Followed{Key: []int{0}, Columns: []source.Column{{Type: types.Int4, Mod: types.NoMod}, {Type: types.Text, Mod: types.NoMod}}})
}

func TestUpdateOfAKey(t *testing.T) {
	var m rowMessage
	d := twoColumns()
	if err := m.parse([]byte(updateMessage)); err != nil {
		t.Fatal(err)
	}
	c, err := d.changeOf(&m, []int{0, 1})
	if err != nil || m.relation != 16384 || c.Operation != source.Update || c.Old[0].Int() != 1 || c.New[0].Int() != 2 || c.Unchanged[0] || !c.Unchanged[1] {
		t.Errorf("%+v, %v", c, err)
	}
	for end := range len(updateMessage) {
		if m.parse([]byte(updateMessage[:end])) == nil {
			t.Errorf("the first %d bytes pass for a message", end)
		}
	}
}

func FuzzRowMessage(f *testing.F) {
	f.Add([]byte(updateMessage))
	f.Add([]byte("D\x00\x00\x40\x00O\x00\x02t\x00\x00\x00\x011t\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var m rowMessage
		if d := twoColumns(); m.parse(data) == nil && (len(m.old) == 0 || len(m.old) == 2) && (len(m.new) == 2 || m.operation == source.Delete) {
			if c, err := d.changeOf(&m, []int{0, 1}); err == nil && c.Old == nil && c.New == nil {
				t.Errorf("%q gives a change without values", data)
			}
		}
	})
}
