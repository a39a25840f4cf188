package table

import (
	"context"
	"os"
	"slices"

	"github.com/gpx/gpx/host/table/internal/matfile"
	"github.com/gpx/gpx/host/table/internal/parquet"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/host/table/internal/text"
	"github.com/gpx/gpx/host/table/internal/xlsx"
)

// formats are the kinds of file that are read, in the order in which they are tried.
// To add one, implement source.Format in a package beside these, and list it here before text.
var formats = []source.Format{xlsx.Format{}, parquet.Format{}, matfile.Format{}, text.Format{}}

func formatOf(in source.Input) source.Format {
	return formats[slices.IndexFunc(formats, func(f source.Format) bool { return f.Detect(in) })]
}

// openFile opens a data file of any format, or a folder of Parquet files. The caller must close it.
func openFile(ctx context.Context, path string, req Request) (*file, error) {
	f := &file{req: req, settings: req.settings(), close: func() {}}
	err := f.open(ctx, path)
	if err == nil {
		err = f.applyNames()
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) open(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		f.File, err = parquet.OpenFolder(ctx, path, f.settings)
		return err
	}
	in, err := openInput(ctx, path, f.settings.Memory)
	if err != nil {
		return err
	}
	f.close = in.close
	f.File, err = formatOf(in.Input).Open(ctx, in.Input, f.settings)
	return err
}
