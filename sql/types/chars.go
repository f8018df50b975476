package types

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// continuationBytes counts the bytes that continue a character among the first eight.
func continuationBytes(text []byte) int {
	word := binary.LittleEndian.Uint64(text)
	return bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080)
}

// CharCount returns the number of characters in valid UTF-8.
func CharCount(text []byte) int {
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		count -= continuationBytes(text)
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			count--
		}
	}
	return count
}

// CharOffset returns the size of the first n characters of valid UTF-8, or of all if there are fewer.
func CharOffset(text []byte, n int) int {
	if n >= len(text) {
		return len(text)
	}
	offset := 0
	for ; n >= 8 && offset+8 <= len(text); offset += 8 {
		n -= 8 - continuationBytes(text[offset:])
	}
	for ; offset < len(text); offset++ {
		if utf8.RuneStart(text[offset]) {
			if n <= 0 {
				break
			}
			n--
		}
	}
	return offset
}
