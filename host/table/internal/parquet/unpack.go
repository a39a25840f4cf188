package parquet

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// unpackers fill to with what from holds, and fail as soon as that is more. The codecs of the Parquet library go on
// instead, so a page whose header understates its size could take any amount of memory.
var unpackers = map[format.CompressionCodec]func(to, from []byte) error{
	format.Uncompressed: func(to, from []byte) error { return unpackStream(to, bytes.NewReader(from)) },
	format.Brotli: func(to, from []byte) error {
		return unpackStream(to, brotli.NewReader(bytes.NewReader(from)))
	},
	format.Gzip: func(to, from []byte) error {
		r, err := gzip.NewReader(bytes.NewReader(from))
		if err != nil {
			return err
		}
		return unpackStream(to, r)
	},
	format.Snappy: func(to, from []byte) error {
		if n, err := snappy.DecodedLen(from); err != nil || n > len(to) {
			return errDamaged
		}
		_, err := snappy.Decode(to, from)
		return err
	},
	format.Zstd: func(to, from []byte) error {
		decoder, err := zstdDecoder()
		if err == nil {
			_, err = decoder.DecodeAll(from, to[:0:len(to)])
		}
		return err
	},
	format.Lz4Raw: func(to, from []byte) error {
		_, err := lz4.UncompressBlock(from, to)
		return err
	},
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(1))
})

func unpackStream(to []byte, from io.Reader) error {
	if _, err := io.ReadFull(from, to); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, from, 1); !errors.Is(err, io.EOF) {
		return errDamaged
	}
	return nil
}
