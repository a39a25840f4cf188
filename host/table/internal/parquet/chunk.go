package parquet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gpx/gpx/host/table/internal/source"
)

// An allowance is the memory for the pages of columns that are read side by side.
type allowance struct {
	limit, held int64

	brief   bool  // the values are only of use if they are short
	surplus int64 // if brief: the bytes that long ones may still take
}

var errLongValues = errors.New("the values are long")

func (a *allowance) take(bytes int64) error {
	if need := a.held + bytes; need > a.limit {
		return &source.MemoryError{
			What: "one page of each column", Need: need, Limit: a.limit, Remedy: "write the file with smaller pages",
		}
	}
	a.held += bytes
	return nil
}

// admit checks that values which take so many bytes are short enough.
func (a *allowance) admit(values, bytes int64) error {
	a.surplus -= max(bytes-shortValue*values, 0)
	if a.brief && a.surplus < 0 {
		return errLongValues
	}
	return nil
}

// A chunk is the pages of one column in one row group. The library takes whatever memory a page turns out to
// need, so each page is measured before the library gets to it.
type chunk struct {
	leaf      *pq.Column
	allowance *allowance
	pages     pq.Pages
	page      pq.Page
	ahead     *bufio.Reader // stands at the first page that is not measured

	dictionaryBytes, pageBytes int64 // held of the allowance
}

func openChunk(file *pq.File, group int, leaf *pq.Column, a *allowance) *chunk {
	meta := &file.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData
	start := cmp.Or(meta.DictionaryPageOffset, meta.DataPageOffset)
	return &chunk{
		leaf:      leaf,
		allowance: a,
		pages:     file.RowGroups()[group].ColumnChunks()[leaf.Index()].Pages(),
		ahead:     bufio.NewReader(io.NewSectionReader(file, start, meta.TotalCompressedSize)),
	}
}

func (c *chunk) close() {
	c.dropPage()
	c.allowance.held -= c.dictionaryBytes
	_ = c.pages.Close()
}

func (c *chunk) dropPage() {
	pq.Release(c.page)
	c.page = nil
	c.release(c.pageBytes)
}

// nextPage returns the values of the next data page, which a dictionary may precede.
func (c *chunk) nextPage() (values pq.ValueReader, err error) {
	c.dropPage()
	for {
		var h format.PageHeader
		decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(c.ahead))
		if err := guarded(func() error { return decoder.Decode(&h) }); err != nil {
			return nil, err
		}
		if err := c.measure(&h); err != nil {
			return nil, err
		}
		if h.Type != format.DictionaryPage {
			break
		}
		c.dictionaryBytes += c.pageBytes
		c.pageBytes = 0
	}
	err = guarded(func() (err error) {
		if c.page, err = c.pages.ReadPage(); err == nil {
			values = c.page.Values()
		}
		return err
	})
	return values, err
}

func (c *chunk) hold(bytes int64) error {
	err := c.allowance.take(bytes)
	if err == nil {
		c.pageBytes += bytes
	}
	return err
}

func (c *chunk) release(bytes int64) {
	c.allowance.held -= bytes
	c.pageBytes -= bytes
}

// A pageLayout is what the kinds of page header have in common.
type pageLayout struct {
	values   int64
	encoding format.Encoding
	levels   int64 // the bytes in front that are never packed
	codec    format.CompressionCodec
}

func (c *chunk) layoutOf(h *format.PageHeader) pageLayout {
	l := pageLayout{codec: c.leaf.Compression().CompressionCodec()}
	switch h.Type {
	case format.DictionaryPage:
		l.values = int64(h.DictionaryPageHeader.V.NumValues)
	case format.DataPage:
		l.values, l.encoding = int64(h.DataPageHeader.V.NumValues), h.DataPageHeader.V.Encoding
	case format.DataPageV2:
		v2 := h.DataPageHeaderV2.V
		l.values, l.encoding = int64(v2.NumValues), v2.Encoding
		l.levels = int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			l.codec = format.Uncompressed
		}
	}
	return l
}

var scratches = sync.Pool{New: func() any { return new([]byte) }}

// measure holds the memory that the page under h will take, and moves past it.
func (c *chunk) measure(h *format.PageHeader) error {
	l := c.layoutOf(h)
	packed, unpacked := int64(h.CompressedPageSize), int64(h.UncompressedPageSize)
	if l.values < 0 || l.levels < 0 || l.levels > min(packed, unpacked) {
		return errDamaged
	}
	unpack := unpackers[l.codec]
	if unpack == nil {
		return fmt.Errorf("%v compression is not read; write the file with snappy or zstd", l.codec)
	}
	if err := c.allowance.admit(l.values, unpacked); err != nil {
		return err
	}
	// Decoded, a value also has a byte that tells whether it is null.
	kept := unpacked + l.values*(1+c.decodedWidth(l.encoding))
	passing := packed + unpacked // for the trial below
	if err := c.hold(kept + passing); err != nil {
		return err
	}
	defer c.release(passing)
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	if int64(len(*scratch)) < passing {
		*scratch = make([]byte, passing)
	}
	stored, body := (*scratch)[:packed], (*scratch)[packed+l.levels:passing]
	err := guarded(func() error {
		if _, err := io.ReadFull(c.ahead, stored); err != nil || l.levels == packed {
			return err
		}
		return unpack(body, stored[l.levels:])
	})
	if err != nil || l.encoding != format.DeltaByteArray {
		return err
	}
	return c.measurePrefixes(h.Type, l.values, body)
}

// decodedWidth returns the bytes that decoding makes of a value, besides those that the page holds.
func (c *chunk) decodedWidth(e format.Encoding) int64 {
	const indexBytes = 4 // into a dictionary, or to where a text starts
	switch t := c.leaf.Type(); {
	case t.Kind() == pq.ByteArray, e == format.RLEDictionary, e == pq.PlainDictionary.Encoding():
		return indexBytes
	case e == format.Plain:
		return 0
	default:
		return int64(t.EstimateSize(1))
	}
}

// measurePrefixes is for texts that store only how they differ from the one before, and so grow again when decoded.
func (c *chunk) measurePrefixes(kind format.PageType, values int64, body []byte) error {
	var decoded int64
	err := guarded(func() error {
		if kind == format.DataPage && c.leaf.MaxDefinitionLevel() > 0 {
			body = body[4+binary.LittleEndian.Uint32(body):] // The marks of nulls come first, after their length.
		}
		decoded = int64(uint32(pq.DeltaByteArray.EstimateDecodeByteArraySize(body)))
		return nil
	})
	return cmp.Or(err, c.allowance.admit(values, decoded), c.hold(decoded))
}
