package pgcrypto

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt with a given salt is built on it

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	blowfishPrefix                 = "$2a$"
	minCost, defaultCost, maxCost  = 4, 6, 31
	blowfishSaltBytes, maxKeyBytes = 16, 72

	md5Prefix               = "$1$"
	md5Rounds, md5SaltChars = 1000, 8
	md5Alphabet             = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var blowfishEncoding = base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)

// newSalt is gen_salt. No rounds means the default.
func newSalt(env *types.Env, kind string, rounds int32) (string, error) {
	random, err := randomBytes(env, blowfishSaltBytes)
	switch kind = strings.ToLower(kind); {
	case kind == "des" || kind == "xdes":
		return "", pgerror.Unsupported(`the salt algorithm "%s"`, kind)
	case kind == "md5" && (rounds == 0 || rounds == md5Rounds):
		for i := range md5SaltChars {
			random[i] = md5Alphabet[int(random[i])%len(md5Alphabet)]
		}
		return md5Prefix + string(random[:md5SaltChars]), err
	case kind != "bf" && kind != "md5":
		return "", pgerror.New(pgerror.InvalidParameterValue, "gen_salt: Unknown salt algorithm")
	case kind == "md5" || rounds != 0 && (rounds < minCost || rounds > maxCost):
		return "", pgerror.New(pgerror.InvalidParameterValue, "gen_salt: Incorrect number of rounds")
	}
	return blowfishSetting(int(cmp.Or(rounds, defaultCost)), random), err
}

func blowfishSetting(cost int, salt []byte) string {
	return fmt.Sprintf("%s%02d$%s", blowfishPrefix, cost, blowfishEncoding.EncodeToString(salt))
}

// crypt hashes a password by the algorithm and the salt that setting starts with.
func crypt(env *types.Env, password []byte, setting string) (string, error) {
	if rest, ok := strings.CutPrefix(setting, blowfishPrefix); ok {
		return blowfishCrypt(env.Context, password, rest)
	} else if rest, ok := strings.CutPrefix(setting, md5Prefix); ok {
		salt, _, _ := strings.Cut(rest[:min(len(rest), md5SaltChars)], "$")
		return md5Crypt(env.Context, password, []byte(salt))
	} else if len(setting) < 2 {
		return "", errInvalidSalt()
	}
	return "", pgerror.Unsupported(`crypt with a salt of another algorithm than "bf" or "md5"`)
}

func errInvalidSalt() error { return pgerror.New(pgerror.InvalidParameterValue, "invalid salt") }

// blowfishCrypt is bcrypt. The package of that name lets no caller choose the salt, nor cancel.
func blowfishCrypt(ctx context.Context, password []byte, setting string) (string, error) {
	digits, encoded, _ := strings.Cut(setting, "$")
	cost, err := strconv.ParseUint(digits, 10, 8)
	salt, _ := blowfishEncoding.DecodeString(encoded[:min(len(encoded), blowfishEncoding.EncodedLen(blowfishSaltBytes))]) // a bad one is short
	if err != nil || len(digits) != 2 || cost < minCost || cost > maxCost || len(salt) != blowfishSaltBytes {
		return "", errInvalidSalt()
	}
	key := append(slices.Clone(password[:min(len(password), maxKeyBytes)]), 0)
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return "", err
	}
	for range uint64(1) << cost {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return blowfishSetting(int(cost), salt) + blowfishEncoding.EncodeToString(text[:len(text)-1]), nil
}

// md5Crypt is the "$1$" scheme of crypt(3).
func md5Crypt(ctx context.Context, password, salt []byte) (string, error) {
	alternate := md5.Sum(slices.Concat(password, salt, password))
	input := slices.Concat(password, []byte(md5Prefix), salt, bytes.Repeat(alternate[:], len(password)/md5.Size+1)[:len(password)])
	for bits := len(password); bits > 0; bits >>= 1 {
		input = append(input, password[0]*byte(1-bits&1))
	}
	state := md5.Sum(input)
	for round := range md5Rounds {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		first, last := state[:], password
		if round%2 == 1 {
			first, last = last, first
		}
		if input = append(input[:0], first...); round%3 != 0 {
			input = append(input, salt...)
		}
		if round%7 != 0 {
			input = append(input, password...)
		}
		input = append(input, last...)
		state = md5.Sum(input)
	}
	out := slices.Concat([]byte(md5Prefix), salt, []byte("$"))
	for _, places := range [][]int{{0, 6, 12}, {1, 7, 13}, {2, 8, 14}, {3, 9, 15}, {4, 10, 5}, {11}} {
		word := 0
		for _, place := range places {
			word = word<<8 | int(state[place])
		}
		for range len(places) + 1 {
			out, word = append(out, md5Alphabet[word%len(md5Alphabet)]), word/len(md5Alphabet)
		}
	}
	return string(out), nil
}
