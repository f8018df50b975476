package catalog

// Commented is an Object that takes a comment, which its record keeps.
type Commented interface {
	Object
	// CommentField returns the object's Comment, which is empty if it has none.
	CommentField() *string
}

// CommentField implements Commented.
func (d *Database) CommentField() *string { return &d.Comment }

// CommentField implements Commented.
func (s *Schema) CommentField() *string { return &s.Comment }

// CommentField implements Commented.
func (t *Table) CommentField() *string { return &t.Comment }

// CommentField implements Commented.
func (s *Sequence) CommentField() *string { return &s.Comment }

// CommentField implements Commented.
func (r *Role) CommentField() *string { return &r.Comment }
