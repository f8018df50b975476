package types

var uuidCodec Codec
