// Package textfn declares the operators, casts and functions of character and
// binary strings. Characters are UTF-8, with the classes and cases of C.UTF-8.
//
// A function whose result is part of its first argument returns views into
// that argument's buffers. The others build each row in one reused buffer.
package textfn
