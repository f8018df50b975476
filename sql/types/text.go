package types

var nameCodec, textCodec, bpcharCodec, varcharCodec Codec
