package parquet

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	pq "github.com/parquet-go/parquet-go"

	"github.com/gpx/gpx/host/table/internal/source"
)

// A partition is a folder named key=value, as in Hive. The key is a column of the rows below it.
type partition struct{ key, value string }

const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// column takes the zone that the key had before it became a folder's name, where pyarrow writes instants in UTC.
func (p partition) column(zone string) column {
	if zone != "" && strings.HasSuffix(p.value, "Z") {
		p.value += "[" + zone + "]"
	}
	value := pq.ByteArrayValue([]byte(p.value))
	if p.value == nullPartition {
		value = pq.NullValue()
	}
	c := column{convert: plainText, rule: func(int) pq.Value { return value }}
	c.name = p.key
	return c
}

// OpenFolder opens the Parquet files at any depth in a folder as one table.
func OpenFolder(ctx context.Context, path string, settings source.Settings) (*source.File, error) {
	l := &listing{settings: settings}
	if err := l.addFolder(ctx, path, nil); err != nil {
		return nil, err
	}
	if len(l.parts) == 0 {
		return nil, fmt.Errorf("%s is a folder without Parquet files; name a data file in it", path)
	}
	f := &source.File{Name: filepath.Base(path), Format: "parquet"}
	if len(l.others) > 0 {
		f.Note("%s: files that are not Parquet are left out: %s", f.Name, source.List(l.others))
	}
	return open(ctx, f, l.parts, settings)
}

// A listing is the files of a folder.
type listing struct {
	settings source.Settings
	parts    []opener
	others   []string
}

func (l *listing) addFolder(ctx context.Context, folder string, partitions []partition) error {
	names, err := namesIn(folder)
	if err != nil {
		return err
	}
	if slices.Contains(names, "_delta_log") {
		return fmt.Errorf("%s is a Delta table, whose files also hold deleted rows; export it as plain Parquet", folder)
	}
	for _, name := range slices.DeleteFunc(names, isHidden) {
		path := filepath.Join(folder, name)
		info, err := os.Stat(path) // Links are followed.
		switch {
		case err != nil:
		case info.IsDir():
			err = l.addFolder(ctx, path, within(partitions, name))
		case info.Mode().IsRegular():
			err = l.addFile(path, partitions)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// addFile takes a file for a part by its name too, so that a damaged one is not left out.
func (l *listing) addFile(path string, partitions []partition) error {
	return useFile(path, func(in source.Input) error {
		if !(Format{}).Detect(in) && !strings.EqualFold(filepath.Ext(path), ".parquet") {
			l.others = append(l.others, filepath.Base(path))
			return nil
		}
		l.parts = append(l.parts, func(use func(*part) error) error {
			return useFile(path, func(in source.Input) error { return usePart(in, partitions, l.settings, use) })
		})
		return nil
	})
}

func useFile(path string, use func(source.Input) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(source.Input{ReaderAt: file, Name: filepath.Base(path), Size: info.Size()})
}

// isHidden finds what Spark passes over: checksums, marks such as _SUCCESS, and files that are still being written.
func isHidden(name string) bool {
	isMark := strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
	return isMark || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_")
}

// within returns the partitions inside the folder of this name.
func within(partitions []partition, name string) []partition {
	key, value, isPartition := strings.Cut(name, "=")
	if !isPartition {
		return partitions
	}
	return append(slices.Clip(partitions), partition{unescape(key), unescape(value)})
}

// unescape keeps a name such as 100% as it is.
func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

var digits = regexp.MustCompile(`\d+`)

// namesIn lists a folder in the order of counting, so month=2 comes before month=10.
func namesIn(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(entries))
	keys := map[string]string{}
	pad := func(number string) string { return fmt.Sprintf("%020s", number) }
	for i, entry := range entries {
		names[i] = entry.Name()
		keys[entry.Name()] = digits.ReplaceAllStringFunc(unescape(entry.Name()), pad)
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(keys[a], keys[b]) })
	return names, nil
}
