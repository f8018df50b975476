// Package random generates typed SQL from a seed, and compares the answers of
// two servers to it. See ../README.md for running it.
//
// Every statement has one right answer. A LIMIT or DISTINCT ON orders by all
// columns, an ordered aggregate by its argument, a window either by all columns
// or for functions that treat peers alike, and no UPDATE takes values from a row
// that is one of several matches. Two freedoms remain, and a Case says when they
// apply: which of several equal values (1.0 and 1.00) stands for
// them all, and whether a row that would raise an error is ever evaluated.
//
// To add a type, list it in sqlTypes; every table gets a column of it. To add a
// function or an operator, add a line to its result type's forms, to
// genericForms or to aggregateForms. A new clause is a method of generator that
// turns a scope into text.
package random
