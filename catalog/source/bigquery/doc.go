// Package bigquery is the connector that reads a table or a view of BigQuery.
//
// A read is one query job, whose result is paged through the REST API. It is planned from the last
// description of the table, and checked against the columns as they are when it starts.
package bigquery
