package parse

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
)

// Shape is a digest of a parse tree without its locations and without the values of its statement's Literals.
// Spacing, comments and the case of keywords do not change it.
type Shape [sha256.Size]byte

// Shape returns the statement's shape. Unless a template gave it, the first call walks the tree.
func (s *Statement) Shape() *Shape {
	if s.shape == nil {
		d := drafter{literals: s.Literals, placed: make([]bool, len(s.Literals))}
		s.shape = d.draft(reflect.ValueOf(s.Node)).shape()
	}
	return s.shape
}

// AppendIdentity appends the shape and the literals, which are equal only for statements with equal trees.
func (s *Statement) AppendIdentity(dst []byte) []byte {
	dst = binary.AppendUvarint(append(dst, s.Shape()[:]...), uint64(len(s.Literals)))
	for i := range s.Literals {
		dst = appendText(dst, s.Literals[i].Text)
	}
	return dst
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func (b *blueprint) shape() *Shape {
	shape := Shape(sha256.Sum256(b.appendShape(nil)))
	return &shape
}

func (b *blueprint) appendShape(dst []byte) []byte {
	if b.isLiteral {
		return fmt.Appendf(dst, "\x00%d%t", b.literalsBefore, b.negated)
	}
	t, children := b.original.Type(), b.children
	dst = appendText(dst, t.Name())
	for i := range b.original.NumField() {
		field := b.original.Field(i)
		if !field.CanSet() || field.IsZero() || field.Kind() == reflect.Int32 && t.Field(i).Name == "Location" {
			continue
		}
		dst = binary.AppendUvarint(dst, uint64(i+1))
		switch {
		case len(children) > 0 && children[0].field == i:
			dst, children = children[0].appendShape(dst), children[1:]
		case field.CanInt():
			dst = binary.AppendVarint(dst, field.Int())
		case field.Kind() == reflect.String:
			dst = appendText(dst, field.String())
		default:
			dst = appendText(dst, fmt.Sprint(field.Interface()))
		}
	}
	return append(dst, 0)
}

func (c child) appendShape(dst []byte) []byte {
	if c.one != nil {
		return c.one.appendShape(dst)
	}
	dst = binary.AppendUvarint(dst, uint64(len(c.list)))
	for _, item := range c.list {
		dst = item.appendShape(dst)
	}
	return dst
}
