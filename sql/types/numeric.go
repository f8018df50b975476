package types

var numericCodec Codec
