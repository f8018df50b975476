package engine

import (
	"context"

	"pimento/catalog"
	"pimento/engine/scram"
	"pimento/sql/pgerror"
)

// An executor's engine is empty, and is there to answer Trino's SQL. Only visitors can log in, and each finds its own query's leaves.

func (e *Engine) visitorCredential(user string) Credential {
	if visitor := e.visitors(user); visitor != nil {
		return Credential{Verifier: visitor.Verifier}
	}
	return Credential{Verifier: scram.Mock(e.Roles().RoleByOID(catalog.BootstrapRole).LoginSecret, user)}
}

// receive returns the login that a visitor's session is to make.
func (s *Session) receive(login Login) (Login, error) {
	visitor := s.engine.visitors(login.User)
	if visitor == nil {
		return login, pgerror.New(pgerror.InvalidAuthorizationSpecification, "the login has expired")
	}
	s.overlay = visitor.Tables
	context.AfterFunc(visitor.Context, func() { login.Link.Terminate(context.Cause(visitor.Context)) })
	return Login{User: s.engine.Roles().RoleByOID(catalog.ReadAllDataRole).Name, Database: catalog.DefaultDatabase,
		Settings: login.Settings, Link: login.Link, ReadOnly: true, Principal: login.User}, nil
}
