// Package decimal is exact arithmetic with the rules of PostgreSQL's numeric.
//
// A number is an integer coefficient and a scale, the count of digits shown
// after the point, so 1.0 and 1.00 are equal but distinct.
//
// There are two representations. An Int128 is a bare coefficient, whose scale its vector
// keeps: it allocates nothing, and is the fast path. A Number has any size up to PostgreSQL's
// limits, and can be NaN or infinite. A caller starts with the first, and goes on with the
// second where that would overflow. Both must give the same digits.
//
// The scale of a quotient, a root, a logarithm or a power is part of the answer. PostgreSQL
// chooses it from groups of four digits, so those are imitated (divide.go, transcendental.go).
//
// The wide form (wide.go) is a Number as bytes, in a vector. The binary form (binary.go) is the protocol's.
package decimal
