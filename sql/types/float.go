package types

var float4Codec, float8Codec Codec
