package engine

import (
	"errors"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/backup"
	"pimento/sql/pgerror"
)

// BackupStatement has a server send what backup.Receive takes.
const BackupStatement = "COPY pg_catalog.pimento_backup TO STDOUT"

func isBackup(statement *pg_query.CopyStmt) bool {
	name := statement.Relation
	return name != nil && name.Schemaname == "pg_catalog" && name.Relname == "pimento_backup"
}

func (x *execution) copyBackup(statement *pg_query.CopyStmt) (err error) {
	if !x.actor().Superuser {
		return pgerror.New(pgerror.InsufficientPrivilege, "must be superuser to take a backup")
	} else if statement.IsFrom || statement.Filename != "" || statement.Attlist != nil || statement.Options != nil {
		return pgerror.Unsupported("this form of COPY on pimento_backup").WithHint("Run `pimento backup`, or %s.", BackupStatement)
	}
	out, err := x.client.CopyOut(true, 0)
	if err != nil {
		return err
	}
	contents, err := backup.Capture(x.engine.stores)
	if err != nil {
		return err
	}
	defer func() { _ = contents.Close() }() // that of a running server cannot fail
	err = contents.Send(x.env.Context, x.engine.spillDir, out)
	if _, isWorded := errors.AsType[*pgerror.Error](err); err != nil && !isWorded {
		return pgerror.New(pgerror.IOError, "could not take the backup: %w", err)
	} else if err != nil {
		return err
	}
	return out.Close()
}
