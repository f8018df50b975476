package types

import (
	"context"
	"sync/atomic"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/prng"
)

// Env is what a value's forms and a function's result may depend on besides
// their arguments. It is read-only while a statement runs, and shared by its workers.
type Env struct {
	datetime.Style
	ExtraFloatDigits int
	// ByteaEscape is bytea_output = escape.
	ByteaEscape bool
	// TransactionTime and StatementTime are timestamptz values.
	TransactionTime, StatementTime int64
	// Unrepeatable, if set, is set by a result that depends on the clock. See Now.
	Unrepeatable *atomic.Bool
	// Context ends when the statement is cancelled; its cause is the error to report.
	Context context.Context
	// Random is the session's generator, or nil.
	Random *prng.Generator
	// NewLabels has the OIDs of the enum labels that the transaction has added, and may not use.
	NewLabels []uint32
	// Session is nil where no connection is at hand, as in compaction.
	Session Session
	// NewRelation, if set, returns the OID of a relation that the statement is making, or 0.
	NewRelation func(name string) uint32
}

// ObjectID is Session.ObjectID, which also finds a NewRelation.
func (env *Env) ObjectID(class ObjectClass, name string) (uint32, error) {
	oid, err := env.Session.ObjectID(class, name)
	if env.NewRelation != nil && pgerror.Is(err, pgerror.UndefinedTable) {
		if oid := env.NewRelation(name); oid != 0 {
			return oid, nil
		}
	}
	return oid, err
}

// Session is the part of a connection that functions can see. It is safe for concurrent use.
type Session interface {
	// Setting and SetSetting are current_setting and set_config.
	Setting(name string) (string, error)
	SetSetting(name, value string, local bool) (string, error)
	Database() string
	// User is current_user, and SessionUser is session_user.
	User() string
	SessionUser() string
	// SearchPath lists the schemas of search_path that exist.
	SearchPath() []string
	ProcessID() int32
	Notify(notice *pgerror.Error)

	// ObjectID resolves a name as SQL spells it. ObjectName is its inverse, and is empty if there is no such object.
	ObjectID(class ObjectClass, name string) (uint32, error)
	ObjectName(class ObjectClass, oid uint32) string

	// These are nextval, for each slot of out, and currval, lastval and setval.
	NextValues(sequence uint32, out []int64) error
	CurrentValue(sequence uint32) (int64, error)
	LastValue() (int64, error)
	SetValue(sequence uint32, value int64, called bool) error
	// SerialSequence returns the name of the sequence that a column owns, or nothing.
	SerialSequence(table, column string) (string, error)

	// LockAdvisory takes a lock for the session or for its transaction. Unless it may wait, it can report false.
	LockAdvisory(ctx context.Context, lock AdvisoryLock, untilCommit, wait bool) (bool, error)
	// UnlockAdvisory undoes one taking of a lock for the session, and reports whether there was one.
	UnlockAdvisory(lock AdvisoryLock) bool
	UnlockAllAdvisory()
}

// AdvisoryLock is a lock whose meaning the application gives.
type AdvisoryLock struct {
	Key    string
	Shared bool
}

// DefaultEnv returns an Env with PostgreSQL's default settings, in UTC.
func DefaultEnv() *Env {
	return &Env{Style: datetime.Style{Zone: datetime.UTC}, ExtraFloatDigits: 1, Context: context.Background()}
}
