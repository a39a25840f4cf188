package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gpx/gpx/host/table/internal/source"
)

// Limits on a workbook.
const (
	// MaxBytes is the largest workbook, packed or unpacked.
	MaxBytes = 512 << 20
	// maxListBytes bounds each part that lists sheets or formats.
	maxListBytes = 16 << 20
	// maxDepth bounds the nesting of tags. Workbooks need about ten levels.
	maxDepth = 64
)

var (
	errDamaged = errors.New(
		"the workbook is damaged, or is another kind of zip file; get a sound copy, or save it as xlsx or CSV",
	)
	errTooLarge = fmt.Errorf(
		"larger, unpacked, than the limits of %d MiB for a workbook and %d MiB for its formats; save the sheet as CSV",
		MaxBytes>>20, maxListBytes>>20,
	)
)

// An archive is the parts of a workbook, by their names in lower case.
type archive map[string]*zip.File

// openArchive checks every part against its checksum first, since a reader that stops early would not get to it.
func openArchive(ctx context.Context, in source.Input) (archive, error) {
	if in.Size > MaxBytes {
		return nil, errTooLarge
	}
	z, err := zip.NewReader(in, in.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is unpacked to disk.
		return nil, errDamaged
	}
	a := archive{}
	var total uint64 // Package zip holds each part to the size that it states.
	for _, part := range z.File {
		if total += part.UncompressedSize64; part.UncompressedSize64 > MaxBytes || total > MaxBytes {
			return nil, errTooLarge
		}
		name := strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(part.Name, `\`, "/"), "/"))
		if a[name] != nil {
			return nil, errDamaged
		}
		a[name] = part
	}
	for _, part := range z.File {
		r, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, r)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, errDamaged
		}
	}
	return a, nil
}

// roomFor returns an empty buffer that can hold the texts of a part, which are shorter than its XML.
// Growing one by steps would need twice the memory.
func (a archive) roomFor(name string, memory int64) ([]byte, error) {
	size := int64(a[strings.ToLower(name)].UncompressedSize64)
	if size > memory {
		return nil, &source.MemoryError{What: "its texts", Need: size, Limit: memory, Remedy: "save the sheet as CSV"}
	}
	return make([]byte, 0, size), nil
}

// A part reads one XML file of the archive token by token, in bounded memory.
type part struct {
	ctx     context.Context
	decoder *xml.Decoder
	bytes   *bufio.Reader
	pending int // bytes read for the current token
	tokens  int
	depth   int // of the last token, where the root is at 1
	err     error
}

func (a archive) open(ctx context.Context, name string, limit uint64) *part {
	p := &part{ctx: ctx, err: errDamaged}
	file := a[strings.ToLower(name)]
	if file == nil {
		return p
	}
	if file.UncompressedSize64 > limit {
		p.err = errTooLarge
	} else if r, err := file.Open(); err == nil { // It holds nothing that needs closing.
		p.bytes, p.err = bufio.NewReader(r), nil
		p.decoder = xml.NewDecoder(p)
	}
	return p
}

// ReadByte feeds the decoder, which would otherwise buffer a token of any length.
func (p *part) ReadByte() (byte, error) {
	if p.pending++; p.pending > source.MaxLineBytes {
		return 0, errDamaged
	}
	return p.bytes.ReadByte()
}

// Read is never called, as the decoder prefers ReadByte.
func (p *part) Read(b []byte) (int, error) { return p.bytes.Read(b) }

// token returns the next token, or nil at the end or after an error.
func (p *part) token() xml.Token {
	if p.tokens++; p.err == nil && p.tokens%4096 == 0 {
		p.err = p.ctx.Err()
	}
	if p.err != nil {
		return nil
	}
	p.pending = 0
	t, err := p.decoder.RawToken()
	switch t.(type) {
	case xml.StartElement:
		p.depth++
	case xml.EndElement:
		p.depth--
	}
	if err != nil && (!errors.Is(err, io.EOF) || p.depth != 0) || p.depth < 0 || p.depth > maxDepth {
		p.err = errDamaged
		return nil
	}
	return t
}

// An element is an opening tag.
type element struct{ xml.StartElement }

func (e element) is(name string) bool { return e.Name.Local == name }

func (e element) attribute(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// flag reads an attribute that is an XML boolean.
func (e element) flag(name string) bool {
	return e.attribute(name) == "1" || e.attribute(name) == "true"
}

// inside ranges over the elements, at any depth, within the one just opened: at first, over the
// whole part. Those that the loop's body reads on into are not given again. Check err afterwards.
func (p *part) inside(yield func(element) bool) {
	for depth := p.depth; p.depth >= depth; {
		switch t := p.token().(type) {
		case nil:
			return
		case xml.StartElement:
			if !yield(element{t}) {
				return
			}
		}
	}
}

// appendText reads the text of the element just opened.
func (p *part) appendText(to []byte) []byte {
	for depth, start := p.depth, len(to); p.depth >= depth; {
		switch t := p.token().(type) {
		case nil:
			return to
		case xml.CharData:
			if to = append(to, t...); len(to)-start > source.MaxLineBytes {
				p.err = errDamaged
			}
		}
	}
	return to
}

// appendString reads the element just opened as a cell's string, which may come in runs of
// differing fonts. A guide to its pronunciation (rPh) is not part of it.
func (p *part) appendString(to []byte) []byte {
	start := len(to)
	for e := range p.inside {
		if e.is("t") {
			to = p.appendText(to)
		} else if e.is("rPh") {
			p.appendText(nil)
		}
		if len(to)-start > source.MaxLineBytes {
			p.err = errDamaged
		}
	}
	if !bytes.Contains(to[start:], []byte("_x")) {
		return to
	}
	return append(to[:start], escaped.ReplaceAllFunc(to[start:], func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
		return utf8.AppendRune(nil, rune(code))
	})...)
}

// escaped matches the way that a workbook writes a letter which XML forbids, such as _x000D_ for a carriage return.
var escaped = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)
