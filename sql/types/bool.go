package types

var boolCodec Codec
