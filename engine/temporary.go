package engine

import (
	"context"

	"pimento/catalog"
	"pimento/engine/ddl"
)

// checkWritableObject is checkWritable for the rows of a table or the position of a sequence.
func (s *Session) checkWritableObject(command string, object catalog.Object) error {
	if catalog.IsTemporary(object) {
		return nil
	}
	return s.checkWritable(command)
}

// tendTemporary runs work on the session's temporary objects that no statement has asked for.
func (s *Session) tendTemporary(ctx context.Context, work func(*ddl.Context) error) error {
	if !s.connection.UsesTemporary() {
		return nil
	}
	x := &execution{Session: s, env: s.newEnv(ctx, now())}
	s.takeSnapshot()
	return x.runUtility(func(c *ddl.Context) error {
		c.Scope.Actor, c.IsInCursor = catalog.System, func(catalog.OID) bool { return false }
		return work(c)
	})
}

// discardTemporary runs DISCARD TEMP.
func (x *execution) discardTemporary() error {
	return x.tendTemporary(x.env.Context, func(c *ddl.Context) error { return c.DropTemporary(true) })
}

// dropTemporarySchema ends a session that has no transaction. What it cannot drop goes when the server stops.
func (s *Session) dropTemporarySchema() {
	if !s.connection.UsesTemporary() {
		return
	}
	drop := func() (err error) {
		defer s.endCall(&err)
		if err := s.settings.ResetAll(); err != nil { // no timeout applies
			return err
		}
		if err := s.tendTemporary(context.Background(), func(c *ddl.Context) error { return c.DropTemporary(false) }); err != nil {
			return err
		}
		return s.commit()
	}
	if err := drop(); err != nil {
		s.engine.log.Warn().Err(err).Int32("pid", s.processID).Msg("could not drop a session's temporary tables")
	}
}
