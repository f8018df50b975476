// Package document makes rows of documents that have no schema, such as MongoDB's, DynamoDB's or JSON.
//
// A connector turns each of its documents into a Value. A Sample of those gives the columns, and a Decoder
// the rows, for scans and for change streams alike. A field that is missing is NULL. A value that its column
// cannot hold exactly is an error, unless the column's type is declared: that takes what the type's input does.
package document
