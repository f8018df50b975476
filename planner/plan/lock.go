package plan

import (
	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// LockRows locks the rows that each input row was made from, in order, and passes it on.
type LockRows struct {
	Input Node
	Marks []RowMark
}

// RowMark is a table whose rows are locked, and the column that has their addresses.
type RowMark struct {
	Table *catalog.Table
	RowID expr.ColumnID
	Locking
}

// Locking is what a clause such as FOR UPDATE NOWAIT asks for.
type Locking struct {
	Strength Strength
	Wait     WaitPolicy
}

// Strength is the mode of a row lock. They grow stronger.
type Strength uint8

// The strengths.
const (
	ForKeyShare Strength = iota + 1
	ForShare
	ForNoKeyUpdate
	ForUpdate
)

func (s Strength) String() string {
	return [...]string{ForKeyShare: "FOR KEY SHARE", ForShare: "FOR SHARE", ForNoKeyUpdate: "FOR NO KEY UPDATE", ForUpdate: "FOR UPDATE"}[s]
}

// WaitPolicy is what to do about a row that another transaction has locked. The later of two prevails.
type WaitPolicy uint8

// The policies.
const (
	Block WaitPolicy = iota
	SkipLocked
	NoWait
)

func (l Locking) String() string {
	return l.Strength.String() + [...]string{SkipLocked: " SKIP LOCKED", NoWait: " NOWAIT"}[l.Wait]
}

func (n *LockRows) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *LockRows) Inputs() []Node { return []Node{n.Input} }

func (n *LockRows) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	return &LockRows{Input: input(n.Input), Marks: n.Marks}
}

// RowIDs returns the column of each mark.
func (n *LockRows) RowIDs() []expr.ColumnID {
	return lists.MapOrNil(n.Marks, func(m RowMark) expr.ColumnID { return m.RowID })
}

// Skips reports whether the node may leave rows out.
func (n *LockRows) Skips() bool {
	for _, m := range n.Marks {
		if m.Wait == SkipLocked {
			return true
		}
	}
	return false
}
