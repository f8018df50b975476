package types

var int2Codec, int4Codec, int8Codec Codec
