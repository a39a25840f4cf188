package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/layout"
	"github.com/gpx/gpx/host/table/internal/source"
)

// chooseSeparator returns the top of the file, split at its separator.
func (d document) chooseSeparator(settings source.Settings) (*layout.Sample, error) {
	split := func(separator byte) *layout.Sample {
		return layout.TakeSample(d.rows(separator), separator, settings)
	}
	if settings.Separator != 0 {
		return split(settings.Separator), nil
	}
	// Commas and spaces come last because cells often hold them. A header as wide as the data outranks the order.
	var first, textual *layout.Sample
	var tooWide error
	for _, separator := range []byte("\t;| ,") {
		s := split(separator)
		switch {
		case errors.Is(s.Err, source.ErrManyColumns) && !s.HasData():
			tooWide = s.Err
		case !splitsValues(s):
			if textual == nil && separator != ' ' && s.Width > 1 {
				textual = s
			}
		case separator == ' ' && joinsCommaCells(s):
		case s.HasFullHeader():
			return s, nil
		case first == nil:
			first = s
		}
	}
	if first != nil && first.Separator != ',' && first.Separator != ' ' {
		return first, nil
	}
	whole := split(source.NoSeparator)
	if first != nil {
		return twoOrOne(d.Name, first, whole, settings)
	}
	if tooWide != nil {
		return nil, tooWide
	}
	if spaced := split(' '); splitsValues(spaced) && !whole.HasValues() {
		return spaced, nil
	}
	if textual != nil && !whole.HasValues() {
		return textual, nil
	}
	return whole, nil
}

// twoOrOne decides whether lines such as 12,5 or 1 250 are two numbers or one.
func twoOrOne(name string, split, whole *layout.Sample, settings source.Settings) (*layout.Sample, error) {
	if whole.Err != nil || len(whole.Rows) == 0 {
		return split, nil
	}
	allParse := func(mark byte) bool {
		return !slices.ContainsFunc(whole.Body(), func(r source.Row) bool {
			_, ok := cell.Number(r.Cells[0], mark)
			return !ok && !settings.Gaps.Has(r.Cells[0])
		})
	}
	top := whole.Rows[0].Cells[0]
	titled := whole.IsText(top)
	decimalCommas := split.Separator == ',' && allParse(',')
	if thousands := titled && (allParse('.') || allParse(',')); !decimalCommas && !thousands {
		return split, nil
	}
	switch mark := settings.Decimal; {
	case len(settings.Names) > 1 || decimalCommas && !titled && mark == '.':
		return split, nil
	case len(settings.Names) == 1 || decimalCommas && mark == ',',
		titled && (len(settings.Wanted) > 0 || split.Separator == ',' && !bytes.ContainsAny(top, " ,")):
		return whole, nil
	}
	body := whole.Body()
	hasSeparator := func(r source.Row) bool { return bytes.IndexByte(r.Cells[0], split.Separator) >= 0 }
	r := body[max(slices.IndexFunc(body, hasSeparator), 0)]
	return nil, fmt.Errorf(
		"%s line %d: %q is ambiguous: two columns, or one number; give --separator %s or --separator none",
		name, r.Line, r.Cells[0], source.SeparatorNames[split.Separator],
	)
}

// splitsValues reports whether most rows fall into several cells, a value among them.
func splitsValues(s *layout.Sample) bool {
	return most(s, func(r source.Row) bool {
		return len(r.Cells) > 1 &&
			slices.ContainsFunc(r.Cells, func(c []byte) bool { return len(c) > 0 && !s.IsText(c) })
	})
}

// joinsCommaCells reports whether most rows keep a comma that is no decimal mark.
func joinsCommaCells(s *layout.Sample) bool {
	return most(s, func(r source.Row) bool {
		return slices.ContainsFunc(r.Cells, func(c []byte) bool {
			return bytes.ContainsRune(c, ',') &&
				(s.IsText(c) || len(r.Cells) == 2 && cell.IsDate(c)) // 2024-03-01 08:00:00,5
		})
	})
}

func most(s *layout.Sample, is func(source.Row) bool) bool {
	count := 0
	for _, r := range s.Body() {
		if is(r) {
			count++
		}
	}
	return count > 0 && 2*count >= len(s.Body())
}
