// Package hashtable holds the tables behind joins and grouping.
//
// Both first reduce keys to machine words, a column at a time, so that their
// inner loops neither branch on type nor follow pointers. No table holds a Go
// pointer per row.
package hashtable
