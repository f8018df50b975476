package monitor

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"strings"

	"pimento/catalog/system"
	"pimento/catalog/system/live"
	"pimento/engine/activity"
	"pimento/engine/txn"
	"pimento/sql/parse"
)

// maxShownQueryBytes is how much of a query pg_stat_activity shows, as track_activity_query_size says.
const maxShownQueryBytes = 1023

// Activity returns the rows of pg_stat_activity and pg_stat_ssl.
func (v Viewer) Activity(sessions *activity.Registry, stores *txn.Manager) (rows []system.Row) {
	waits := map[int32]string{}
	for _, l := range stores.Locks() {
		if l.Blockers != nil {
			waits[l.ProcessID] = l.Type
		}
	}
	for _, b := range sessions.All() {
		status := b.Status()
		row := system.Row{"datid": b.Database, "datname": b.DatabaseName, "pid": b.ProcessID, "usesysid": b.Role,
			"usename": NullIfZero(v.Actor.As(b.Role).Name), "application_name": b.ApplicationName(), "query": insufficientPrivilege,
			"backend_xid": NullIfZero(uint32(status.TransactionID))}
		if rows = append(rows, row); v.seesDetails(b.Role, b.Principal) {
			addDetails(row, b, status, waits[b.ProcessID])
		}
	}
	return rows
}

// addDetails fills the columns of pg_stat_activity and pg_stat_ssl that other roles do not see.
func addDetails(row system.Row, b *activity.Backend, status activity.Status, awaitedLock string) {
	maps.Copy(row, system.Row{"backend_type": "client backend", "backend_start": b.Started, "state": string(status.State),
		"query": parse.Clip(parse.Redact(status.Query), maxShownQueryBytes), "xact_start": Timestamp(status.TransactionStart),
		"query_start": Timestamp(status.QueryStart), "state_change": Timestamp(status.StateStart)})
	if row["client_addr"], row["client_port"] = live.SplitAddress(b.Client); row["client_port"] == nil {
		row["client_port"] = -1
	}
	if row["ssl"] = b.TLS != nil; b.TLS != nil {
		cipher := tls.CipherSuiteName(b.TLS.CipherSuite)
		row["version"], row["cipher"], row["bits"] = strings.Replace(tls.VersionName(b.TLS.Version), " ", "v", 1), cipher, 256
		if strings.Contains(cipher, "AES_128") {
			row["bits"] = 128
		}
	}
	switch {
	case status.State != activity.Active:
		row["wait_event_type"], row["wait_event"] = "Client", "ClientRead"
	case awaitedLock != "":
		row["wait_event_type"], row["wait_event"] = "Lock", awaitedLock
	case status.Sleepers > 0:
		row["wait_event_type"], row["wait_event"] = "Timeout", "PgSleep"
	}
}

// Locks returns the rows of pg_locks, which anyone may see.
func Locks(sessions *activity.Registry, stores *txn.Manager) (rows []system.Row) {
	backends := map[int32]*activity.Backend{}
	virtual := func(b *activity.Backend) string { return fmt.Sprintf("%d/%d", b.ProcessID, b.Status().Transactions) }
	add := func(l txn.ListedLock, b *activity.Backend) system.Row {
		rows = append(rows, system.Row{"locktype": l.Type, "mode": l.Mode, "pid": b.ProcessID, "virtualtransaction": virtual(b),
			"granted": l.Blockers == nil, "fastpath": false, "waitstart": l.WaitingSince, "relation": NullIfZero(l.Relation)})
		return rows[len(rows)-1]
	}
	for _, b := range sessions.All() {
		backends[b.ProcessID] = b
	}
	for _, l := range stores.Locks() {
		b := backends[l.ProcessID]
		if b == nil { // it is still logging in, or is the server's own work
			continue
		}
		row := add(l, b)
		if l.Type != "transactionid" {
			row["database"] = cmp.Or(l.Database, b.Database)
		} else if holder := backends[l.Blockers[0]]; holder != nil && holder.Status().TransactionStart != 0 {
			row["transactionid"] = uint32(sessions.TransactionID(holder))
		}
		if l.Type == "object" || l.Type == "advisory" {
			row["classid"], row["objid"], row["objsubid"] = l.Class, l.Object, l.SubID
		}
	}
	for _, b := range sessions.All() {
		status := b.Status()
		if status.TransactionStart != 0 {
			add(txn.ListedLock{Type: "virtualxid", Mode: "ExclusiveLock"}, b)["virtualxid"] = virtual(b)
		}
		if status.TransactionID != 0 {
			add(txn.ListedLock{Type: "transactionid", Mode: "ExclusiveLock"}, b)["transactionid"] = uint32(status.TransactionID)
		}
	}
	return rows
}

// Copies returns the rows of pg_stat_progress_copy.
func (v Viewer) Copies(sessions *activity.Registry) (rows []system.Row) {
	for _, b := range sessions.All() {
		c := b.Copy.Load()
		if c == nil {
			continue
		}
		row := system.Row{"pid": b.ProcessID, "datid": b.Database, "datname": b.DatabaseName}
		if rows = append(rows, row); v.seesDetails(b.Role, b.Principal) {
			maps.Copy(row, copyDetails(c))
		}
	}
	return rows
}

func copyDetails(c *activity.Copy) system.Row {
	row := system.Row{"relid": c.Table, "command": "COPY TO", "type": "PIPE", "bytes_processed": c.Bytes.Load(), "bytes_total": c.TotalBytes,
		"tuples_processed": c.Rows.Load(), "tuples_excluded": c.Excluded.Load()}
	if c.IsFrom {
		row["command"] = "COPY FROM"
	}
	if c.IsFile {
		row["type"] = "FILE"
	}
	return row
}
