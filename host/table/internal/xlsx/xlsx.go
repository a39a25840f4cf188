// Package xlsx reads the sheets of Excel workbooks (ECMA-376, SpreadsheetML).
//
// A workbook is a zip archive of XML parts. They are read here as streams: the spreadsheet
// libraries load a whole sheet to tell a cell's format or formula, and bound neither time nor memory.
package xlsx

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/layout"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/sdk/suggest"
)

// Format is the xlsx workbook.
type Format struct{}

// oldMagic begins an xls workbook, and an xlsx one that has a password.
const oldMagic = "\xd0\xcf\x11\xe0"

// Detect implements source.Format.
func (Format) Detect(in source.Input) bool {
	head := string(in.Head(4))
	return head == "PK\x03\x04" || head == oldMagic
}

// Open implements source.Format. It opens the sheet that the user named, or the only one that can be meant.
func (Format) Open(ctx context.Context, in source.Input, settings source.Settings) (*source.File, error) {
	if string(in.Head(4)) == oldMagic {
		return nil, fmt.Errorf("%s is an xls workbook or has a password; save it as plain xlsx or CSV", in.Name)
	}
	b, err := openBook(ctx, in, settings.Memory)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	var chosen sheet
	if settings.Sheet != "" {
		chosen, err = b.namedSheet(settings.Sheet)
	} else {
		chosen, err = b.evidentSheet(ctx, settings)
	}
	if err != nil {
		return nil, err
	}
	f, _, err := b.openSheet(ctx, chosen, settings)
	return f, err
}

func sheetNames(sheets []sheet) (names []string) {
	for _, s := range sheets {
		names = append(names, s.name)
	}
	return names
}

func (b *book) namedSheet(name string) (sheet, error) {
	if i := slices.IndexFunc(b.sheets, func(s sheet) bool { return source.Fold(s.name) == source.Fold(name) }); i >= 0 {
		return b.sheets[i], nil
	}
	if n, _ := strconv.Atoi(name); n >= 1 && n <= len(b.sheets) {
		return b.sheets[n-1], nil
	}
	return sheet{}, fmt.Errorf("%s: %w", b.name, suggest.Unknown("sheet", name, sheetNames(b.sheets)))
}

// evidentSheet returns the one visible sheet that has the wanted columns or, if none has, the one with values.
func (b *book) evidentSheet(ctx context.Context, settings source.Settings) (sheet, error) {
	if len(b.sheets) == 1 {
		return b.sheets[0], nil
	}
	var withValues, fitting []sheet
	for _, s := range b.sheets {
		if s.hidden {
			continue
		}
		f, sample, err := b.openSheet(ctx, s, settings)
		if ctx.Err() != nil {
			return sheet{}, ctx.Err()
		}
		if !sample.HasValues() && sample.Err == nil {
			continue
		}
		// A sheet that cannot be read may be the one meant.
		if withValues = append(withValues, s); err != nil || f.Header.Has(settings.Wanted) {
			fitting = append(fitting, s)
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return sheet{}, fmt.Errorf("%s has several sheets with data (%s); choose one with --sheet",
			b.name, source.List(sheetNames(fitting)))
	case len(withValues) == 1:
		return withValues[0], nil
	case len(withValues) > 1:
		return sheet{}, fmt.Errorf(
			"%s has no sheet with the columns %s; correct their names, or choose one of %s with --sheet",
			b.name, source.List(settings.Wanted), source.List(sheetNames(withValues)),
		)
	}
	return sheet{}, fmt.Errorf("%s has no visible sheet with numbers; choose one of %s with --sheet",
		b.name, source.List(sheetNames(b.sheets)))
}

func (b *book) openSheet(ctx context.Context, s sheet, settings source.Settings) (*source.File, *layout.Sample, error) {
	f := &source.File{Name: fmt.Sprintf("%s sheet %q", b.name, s.name), Format: "xlsx", Sheet: s.name}
	reader := &sheetReader{book: b, sheet: s, file: f}
	sample := layout.TakeSample(reader.rows(ctx), 0, settings)
	if err := sample.Apply(f); err != nil {
		return nil, sample, err
	}
	dataRows := f.Rows
	f.Rows = func(used []int) source.Rows {
		return func(yield func(*source.Row, error) bool) {
			reader.hidden = 0
			if dataRows(used)(yield); reader.hidden > 0 {
				f.Note("%s has hidden or filtered rows (%d), which are read like the others", f.Name, reader.hidden)
			}
		}
	}
	return f, sample, nil
}
