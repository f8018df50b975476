// Package web is the connector of http and https URLs.
//
// A URL is either a file, which package files reads, or an API, whose responses are rows. An API's
// request_* columns are arguments: equalities on them say which requests to make, as far as the
// dataset's parameters allow.
//
// Credentials and configured headers go only to the dataset's origin. An error shows a URL
// without its user and its query, and never a response's body, as any of them may hold a secret.
package web
