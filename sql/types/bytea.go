package types

var byteaCodec Codec
