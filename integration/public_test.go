package integration

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// A user of a public package can name every type that its declarations show.
func TestNoPublicDeclarationShowsAnInternalType(t *testing.T) {
	compiled := map[string]string{}
	const format = `{{if ne .Name "main"}}{{.ImportPath}} {{.Export}}{{end}}`
	for _, fields := range goList(t, format, "-export", "./host/...", "./sdk/...", "./plugins/...") {
		if len(fields) == 2 && !strings.Contains(fields[0], "/internal/") {
			compiled[fields[0]] = fields[1]
		}
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(compiled[path])
	})
	var public []types.Object
	for path := range compiled {
		p, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				public = append(public, p.Scope().Lookup(name))
			}
		}
	}
	var found []string
	for _, o := range public {
		shown := []types.Type{o.Type()}
		declared, isType := o.(*types.TypeName)
		isAlias := isType && declared.IsAlias()
		if isType {
			shown = []types.Type{o.Type().Underlying()}
			for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
				// One that is promoted from an internal type is checked with that type's alias.
				if method.Obj().Exported() && (isAlias || !isInternal(method.Obj())) {
					shown = append(shown, method.Type())
				}
			}
		}
		for _, name := range namesIn(shown...) {
			// The members of an alias are declared in an internal package, which cannot write their public names.
			names := func(p types.Object) bool {
				_, isType := p.(*types.TypeName)
				return isAlias && isType && types.Identical(p.Type(), name.Type())
			}
			if isInternal(name) && !slices.ContainsFunc(public, names) {
				found = append(found, o.Pkg().Name()+"."+o.Name()+" shows "+name.Pkg().Name()+"."+name.Name())
			}
		}
	}
	slices.Sort(found)
	if found = slices.Compact(found); len(public) == 0 || len(found) > 0 {
		t.Errorf("of %d declarations:\n%s", len(public), strings.Join(found, "\n"))
	}
}

func isInternal(o types.Object) bool {
	return o.Pkg() != nil && strings.Contains(o.Pkg().Path(), "/internal/")
}

// namesIn returns the named types that a reader of these types sees.
func namesIn(all ...types.Type) (names []*types.TypeName) {
	for _, t := range all {
		var parts []types.Type
		switch t := t.(type) {
		case *types.Alias:
			names = append(names, t.Obj())
		case *types.Named:
			names, parts = append(names, t.Obj()), slices.Collect(t.TypeArgs().Types())
		case *types.Map:
			parts = append(parts, t.Key(), t.Elem())
		case interface{ Elem() types.Type }:
			parts = append(parts, t.Elem())
		case *types.Signature:
			for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
				parts = append(parts, v.Type())
			}
		case *types.Struct:
			for field := range t.Fields() {
				if field.Exported() {
					parts = append(parts, field.Type())
				} else if field.Embedded() { // Its own fields are promoted.
					parts = append(parts, field.Type().Underlying())
				}
			}
		case *types.Interface:
			for method := range t.Methods() {
				if method.Exported() {
					parts = append(parts, method.Type())
				}
			}
		}
		names = append(names, namesIn(parts...)...)
	}
	return names
}
