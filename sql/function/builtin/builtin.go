// Package builtin links in every family of built-in functions.
package builtin
