// Package pathexec runs JSON paths over jsonb documents.
//
// Each item of a path hands what it yields, one value at a time, to the item
// after it, and the last one puts it on a stack. An operator's operands pass
// over the same stack, so a path that computes no new value allocates nothing.
//
// Errors are of two kinds. A fault in the data, such as a missing key in strict
// mode, makes a predicate unknown and can be silenced. Any other is final.
package pathexec
