// Package jsonfn has the functions, operators, casts and aggregates of json, jsonb and jsonpath.
//
// What json and jsonb share is written once, over a node, which is a value in
// either format. A node of json is a span of text that is known to be valid,
// so it is skipped through and never parsed.
package jsonfn
