package mysql

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// layout is all of a table's columns, in the order of its row events. It is immutable.
type layout struct {
	table
	// labels has, for each ENUM and SET column, the text of each number or bit, or nil if that is not known.
	labels map[*column][]string
	// identity is a hash of those, and then the server's UUID if positions mean nothing on another.
	identity string
}

func (b *binlog) Check(ctx context.Context, table source.Followed) (identity string, _ error) {
	c := table.Source.(*connector)
	err := c.pool.use(ctx, func(s *session) error {
		v, err := c.checkServer(ctx, s)
		if err != nil {
			return err
		} else if err := c.checkTable(ctx, s, v, table); err != nil {
			return err
		}
		l, err := c.readLayout(ctx, s, v)
		if err != nil {
			return err
		} else if err := l.checkLabels(table.Columns); err != nil {
			return err
		}
		if table.Position != "" {
			h, err := v.readHistory(ctx, s)
			if err != nil {
				return err
			} else if _, err := c.checkCopy(table, v, h, l); err != nil {
				return err
			}
		}
		identity = l.identity
		c.checked.Store(l)
		b.login.Store(c.config)
		return nil
	})
	return identity, err
}

// checkCopy returns a copy's position, if it can go on from there under a layout.
func (c *connector) checkCopy(table source.Followed, v *server, h history, l *layout) (position, error) {
	at, err := parsePosition(table.Position)
	if err != nil {
		return at, source.Reload(err)
	}
	hash, serverUUID, _ := strings.Cut(table.Identity, " ")
	if now, _, _ := strings.Cut(l.identity, " "); hash != now {
		return at, source.Reload(errUnfit("the columns of %s, or their time zone, have changed", l.name))
	} else if serverUUID != "" && serverUUID != v.variables["server_uuid"] {
		return at, c.stranded("With gtid_mode=ON, a copy can follow a failover.", "the copy's position %s is in the log of another server", table.Position)
	}
	return at, c.checkPosition(h, at)
}

// unloggedEngines keep rows that come and go without events.
var unloggedEngines = []string{"MEMORY", "MRG_MYISAM", "FEDERATED", "BLACKHOLE", "PERFORMANCE_SCHEMA", "NDBCLUSTER"}

var cascadeForm = regexp.MustCompile(`(?m)^  CONSTRAINT (.+) FOREIGN KEY .*\).* ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL)`)

func (c *connector) checkTable(ctx context.Context, s *session, v *server, table source.Followed) error {
	name := c.quotedTable()
	_, err := s.collect(ctx, "SELECT * FROM "+name+" LIMIT 0")
	var kind, definition []string
	if err == nil {
		kind, err = s.row(ctx, "SELECT TABLE_TYPE, UPPER(ENGINE) FROM information_schema.TABLES WHERE TABLE_SCHEMA = "+quoteText(c.database)+" AND TABLE_NAME = "+quoteText(c.table), 2)
	}
	if err == nil && kind[0] != "BASE TABLE" {
		return pgerror.Unsupported("refresh_mode: changes on the view %s", name).WithHint("Follow its tables, or use refresh_mode: full.")
	} else if err == nil {
		definition, err = s.row(ctx, "SHOW CREATE TABLE "+name, 2)
	}
	if pgerror.Is(err, pgerror.InsufficientPrivilege) { // columns that it cannot see would shift the others
		return c.errGrant(ctx, s, "read all of "+name, "SELECT ON "+name)
	} else if err != nil {
		return err
	}
	switch cascade := cascadeForm.FindStringSubmatch(definition[1]); {
	case slices.Contains(unloggedEngines, kind[1]):
		return pgerror.Unsupported("refresh_mode: changes on a table of the engine %s", kind[1]).WithHint("Use refresh_mode: full.")
	case len(table.Key) == 0:
		return errUnfit("%s has no primary key by which changes could find their rows", name).
			WithHint("Give the table one. If it has one that does not carry over, or other columns that are unique and never NULL, name them in the acceleration's primary_key.")
	case cascade != nil && v.variables["innodb_native_foreign_keys"] != "OFF":
		return errUnfit("the binary log lacks the changes that the foreign key %s makes to %s", cascade[1], name).
			WithHint("Use MySQL 9.6 or later with innodb_native_foreign_keys=OFF, a foreign key without CASCADE and SET NULL, or refresh_mode: full.")
	}
	return nil
}

func (c *connector) readLayout(ctx context.Context, s *session, v *server) (l *layout, err error) {
	l = &layout{table: table{name: c.quotedTable()}, labels: map[*column][]string{}}
	if l.columns, err = c.readColumns(ctx, s); err != nil {
		return nil, err
	}
	described := []byte(c.timeZone) // local_system gives another in summer
	for _, column := range l.columns {
		if column.family == labelFamily {
			if l.labels[column], err = readLabels(ctx, s, l.name, column); err != nil {
				return nil, err
			}
		}
		described = fmt.Appendf(described, "%q %q %q %q\n", column.remoteName, column.declared, column.charset(), l.labels[column])
	}
	hash := sha256.Sum256(described)
	if l.identity = fmt.Sprintf("%x", hash[:8]); !v.usesGTIDs() {
		l.identity += " " + v.variables["server_uuid"]
	}
	return l, nil
}
