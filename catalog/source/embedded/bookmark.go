package embedded

import (
	"context"
	"database/sql"
	"errors"
)

// bookmarks is the table that says how far in a change stream each copy's rows are.
const bookmarks = "pimento_bookmarks"

// Bookmark returns the text that was last committed with a table, or "".
func (db *Database) Bookmark(ctx context.Context, name string) (text string, _ error) {
	if found, err := db.Has(ctx, bookmarks); err != nil || !found {
		return "", err
	}
	err := db.pool.QueryRowContext(ctx, "SELECT bookmark FROM "+bookmarks+" WHERE name = ?", name).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return text, db.failure(err)
}

// SetBookmark has the commit store a text with a table.
func (t *Transaction) SetBookmark(ctx context.Context, name, text string) error {
	if err := t.exec(ctx, "CREATE TABLE IF NOT EXISTS "+bookmarks+" (name TEXT PRIMARY KEY, bookmark TEXT)"); err != nil {
		return err
	}
	_, err := t.conn.ExecContext(ctx, "INSERT INTO "+bookmarks+" VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET bookmark = excluded.bookmark", name, text)
	return t.db.failure(err)
}
