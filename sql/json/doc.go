// Package json reads and writes JSON text and jsonb's binary form.
//
// A json value is its text, checked once on input. A jsonb value is a Value,
// whose length is known from outside:
//
//	null, false, true   00, 01, 02
//	string              03, then its UTF-8
//	number              04, then numeric's text form, which has no exponent
//	array               1w count end… element…
//	object              2w count end… key value key value…
//
// The count and the ends are little-endian and w bytes wide, where w is the
// least of 1, 2 and 4 that holds them. There is an end for each element, key
// and value: the offset at which it stops, counted from the first. Keys are
// bare UTF-8, unique, and sorted by length and then by their bytes. So an
// element is found by arithmetic and a key by binary search, and each part of
// a document is a document without a copy.
//
// No Value nests deeper than MaxDepth, so code may recurse on one.
package json
