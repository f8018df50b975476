package types

var dateCodec, timeCodec, timestampCodec, timestamptzCodec, intervalCodec Codec
