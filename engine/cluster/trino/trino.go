// Package trino is the scheduler's client of Trino. It is apart from cluster so that only the server links the driver.
package trino

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"net/http"
	"net/url"
	"time"

	driver "github.com/trinodb/trino-go-client/trino"

	"pimento/catalog/spicepod"
	"pimento/engine/cluster"
)

// Client implements cluster.Trino.
type Client struct{ config driver.Config }

// New does no I/O.
func New(settings *spicepod.Trino) *Client {
	server := settings.URL
	if server.User = url.User(settings.User); settings.Password != "" {
		server.User = url.UserPassword(settings.User, settings.Password)
	}
	const idleConnections = 16
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: settings.Authorities, MinVersion: tls.VersionTLS12},
		MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: 30 * time.Second}
	return &Client{driver.Config{ServerURI: server.String(), Source: "pimento", TimeZone: "UTC",
		// Trino has no statistics of the leaves, and the plan has its joins in order.
		SessionProperties: map[string]string{"join_reordering_strategy": "NONE", "join_distribution_type": "PARTITIONED"},
		// Trino answers a poll within a second or so, however long the query takes. The scheduler takes over rather than wait.
		HTTPClient: &http.Client{Transport: transport, Timeout: settings.RequestTimeout}, RequestRetryMaxAttempts: new(2), RequestRetryTimeout: new(time.Second)}}
}

// Query implements cluster.Trino.
func (c *Client) Query(ctx context.Context, text string, credentials map[string]string, each func(row []any) error) error {
	err := c.query(ctx, text, credentials, each)
	if failure, ok := errors.AsType[*driver.ErrTrino](err); ok && (failure.ErrorType == "USER_ERROR" || failure.ErrorType == "INSUFFICIENT_RESOURCES") {
		return &cluster.QueryError{Reason: failure}
	}
	return err
}

func (c *Client) query(ctx context.Context, text string, credentials map[string]string, each func(row []any) error) error {
	config := c.config
	config.ExtraCredentials = credentials
	connector, err := driver.NewConnector(&config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()
	rows, err := db.QueryContext(ctx, text)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // it cancels a query that has not ended
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	row, cells := make([]any, len(names)), make([]any, len(names))
	for i := range row {
		cells[i] = &row[i]
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return err
		} else if err := each(row); err != nil {
			return err
		}
	}
	// The driver takes some cancellations for the end of the rows.
	return errors.Join(rows.Err(), ctx.Err())
}
