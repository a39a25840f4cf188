// Package export writes a model of a plant as code that runs without gpx: C99, an FMU and a Python module.
//
// A model is lowered once to plain numbers, in which its curves and kernels are tables. Each language has one
// template that reads those numbers, and follows package narx in how a run starts, predicts and steps.
package export

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// Format is the ending of a file's name.
type Format string

// The formats.
const (
	C      Format = ".c"
	FMU    Format = ".fmu"
	Python Format = ".py"
)

// FormatOf returns the format that a name asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	if format != C && format != FMU && format != Python {
		return "", fmt.Errorf("%s names no format; end the name in %s, %s or %s", path, C, FMU, Python)
	}
	return format, nil
}

// File is an exported model.
type File struct {
	Format Format
	// Name begins the names in C, and identifies an FMU.
	Name    string
	Content []byte
	// Platform is that of an FMU's binary. Without one, NoBinary says why.
	Platform, NoBinary string
}

// Export returns what belongs in the file at path, and writes nothing there.
func Export(ctx context.Context, path string, info model.Info, e model.Equations) (f File, err error) {
	if f.Format, err = FormatOf(path); err != nil {
		return f, err
	}
	f.Name = identifier(path)
	s := source{Name: f.Name, Version: sdk.Version, Inputs: info.Inputs, Outputs: info.Outputs, Lead: info.Lag}
	if s.Interval = 1; info.Clock != nil {
		s.Interval = info.Clock.MeanStep()
	}
	style := straight
	if f.Format == Python {
		style = smooth
	}
	if s.Plant, err = lower(ctx, e, info.Outputs, style); err != nil {
		return f, err
	}
	switch f.Format {
	case C:
		f.Content, err = s.render("model.c.tmpl")
	case Python:
		f.Content, err = s.render("model.py.tmpl")
	case FMU:
		err = s.packFMU(ctx, &f)
	}
	return f, err
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier makes a name for C of a file's.
func identifier(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	name := strings.Trim(notInName.ReplaceAllString(stem, "_"), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("model_"+name, "_")
	}
	return name
}

// source is what the templates read. Only Inputs and Outputs hold a user's text.
type source struct {
	Name, Version   string
	Inputs, Outputs []model.Column
	Lead            int     // rows that start a run well
	Interval        float64 // the time of a row
	Plant           lowered
	GUID            string // of an FMU
}

//go:embed templates
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"upper": strings.ToUpper, "c": cSyntax.literal, "python": pythonSyntax.literal,
}).ParseFS(files, "templates/*"))

func (s source) render(name string) ([]byte, error) {
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, name, s)
	return text.Bytes(), err
}

// Replaceable refuses a path that holds code which no export wrote, such as a script of the same name.
func Replaceable(path string) error {
	const mark, within = "A model of a plant, written by gpx", 64 // Both templates begin with it.
	if format, err := FormatOf(path); err != nil || format == FMU {
		return err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	content, err := os.ReadFile(path)
	if err == nil && !bytes.Contains(content[:min(len(content), within)], []byte(mark)) {
		return fmt.Errorf("%s holds code that gpx did not write; choose another name, or delete it", path)
	}
	return err
}
