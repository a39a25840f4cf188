package xlsx

import (
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/table/internal/source"
)

// A book is what a workbook's sheets share.
type book struct {
	archive
	name   string
	sheets []sheet

	from1904     bool // days count from 1904, as in old Mac workbooks
	uncalculated bool // its writer left the formulas for a spreadsheet program to calculate
	styles       []style

	// String i, which a cell gives by its number, is strings[bounds[i]:bounds[i+1]].
	strings []byte
	bounds  []uint32
}

type sheet struct {
	name, part string
	hidden     bool
}

func openBook(ctx context.Context, in source.Input, memory int64) (*book, error) {
	a, err := openArchive(ctx, in)
	if err != nil {
		return nil, err
	}
	b := &book{archive: a, name: in.Name, bounds: []uint32{0}}
	top, err := a.relations(ctx, "")
	if err != nil {
		return nil, err
	}
	main := top.byType["officeDocument"]
	related, err := a.relations(ctx, main)
	if err != nil {
		return nil, err
	}
	if err := b.readSheetList(ctx, main, related); err != nil {
		return nil, err
	}
	if name, ok := related.byType["styles"]; ok {
		if b.styles, err = readStyles(a.open(ctx, name, maxListBytes)); err != nil {
			return nil, err
		}
	}
	// Some writers list the shared strings though they write none. A cell that needs one then fails.
	if name := related.byType["sharedStrings"]; a[strings.ToLower(name)] != nil {
		if b.strings, err = a.roomFor(name, memory); err != nil {
			return nil, err
		}
		p := a.open(ctx, name, MaxBytes)
		for e := range p.inside {
			if e.is("si") {
				b.strings = p.appendString(b.strings)
				b.bounds = append(b.bounds, uint32(len(b.strings)))
			}
		}
		return b, p.err
	}
	return b, nil
}

// relations are the names of the parts that one part refers to.
type relations struct{ byID, byType map[string]string }

func (a archive) relations(ctx context.Context, of string) (relations, error) {
	dir, base := path.Split(of)
	p := a.open(ctx, dir+"_rels/"+base+".rels", maxListBytes)
	all := relations{map[string]string{}, map[string]string{}}
	for e := range p.inside {
		if e.is("Relationship") {
			target, absolute := strings.CutPrefix(e.attribute("Target"), "/")
			if !absolute {
				target = path.Join(dir, target)
			}
			all.byID[e.attribute("Id")], all.byType[path.Base(e.attribute("Type"))] = target, target
		}
	}
	return all, p.err
}

func (b *book) readSheetList(ctx context.Context, name string, related relations) error {
	p := b.open(ctx, name, maxListBytes)
	taken := map[string]bool{}
	for e := range p.inside {
		switch e.Name.Local {
		case "workbookPr":
			b.from1904 = b.from1904 || e.flag("date1904")
		case "calcPr":
			b.uncalculated = e.flag("fullCalcOnLoad") || e.attribute("calcOnSave") != "" && !e.flag("calcOnSave")
		case "sheet":
			part := strings.ToLower(related.byID[e.attribute("id")])
			if part == "" { // a module of macros
				continue
			}
			if taken[part] || b.archive[part] == nil {
				return errDamaged
			}
			taken[part] = true
			state := e.attribute("state")
			b.sheets = append(b.sheets, sheet{e.attribute("name"), part, state == "hidden" || state == "veryHidden"})
		}
	}
	if p.err == nil && len(b.sheets) == 0 {
		return errDamaged
	}
	return p.err
}

func (b *book) sharedString(number []byte) ([]byte, bool) {
	i, err := strconv.Atoi(string(number))
	if err != nil || i < 0 || i >= len(b.bounds)-1 {
		return nil, false
	}
	return b.strings[b.bounds[i]:b.bounds[i+1]], true
}
