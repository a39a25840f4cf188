package job

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
)

// checkFiles makes sure that each file to write can be written, and that nothing is lost by it.
func checkFiles(fields []config.Field) error {
	for _, out := range fields {
		if !out.Is("out") || !out.IsSet() || out.String() == "-" {
			continue
		}
		if lost := wouldLose(out, fields); lost != "" {
			return Usagef("%s %s would overwrite %s; choose another name", Spelling(out), out, lost)
		}
		if out.Is("table") && (!out.Is("npy") || resultfile.Format(out.String()) != ".npy") {
			if err := resultfile.Check(out.String()); err != nil {
				return UsageError{err}
			}
		}
		if out.Is("model") && resultfile.NamesTable(out.String()) {
			return Usagef("%s would be a model under the name of a table; end the name in .gpx", out)
		}
		if err := atomicfile.Check(out.String()); err != nil {
			return err
		}
	}
	return nil
}

// wouldLose words what a result would replace, unless that is an earlier result of its own kind.
func wouldLose(out config.Field, fields []config.Field) string {
	path := out.String()
	isIt := func(p string) bool { return sameFile(p, path) }
	for _, other := range fields {
		if other.Name != out.Name && other.Is("path") && slices.ContainsFunc(pathsOf(other), isIt) {
			return Spelling(other) + ", which is the same file"
		}
	}
	holdsIt := func(p string) bool { return holds(p, path) }
	for _, other := range fields {
		if other.Is("path") && !other.Is("out") && slices.ContainsFunc(pathsOf(other), holdsIt) {
			return "or join the parts in the folder of " + Spelling(other)
		}
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || atomicfile.IsStdout(path) {
		return ""
	}
	switch isModel := holdsModel(path); {
	case out.Is("model") && !isModel:
		return "a file that is not a model"
	case !out.Is("model") && isModel:
		return "a model"
	}
	return ""
}

// holdsModel takes a file of gpx's own that cannot be read for a model, unless it is named like a part.
func holdsModel(path string) bool {
	if !store.Is(path) {
		return false
	}
	file, err := store.Open(path, "model")
	if err != nil {
		return filepath.Ext(path) != "."+shard.Kind
	}
	defer file.Close()
	return file.Kind != shard.Kind
}

// pathsOf returns the files that a setting names. Standard input and output may be redirected to a file.
func pathsOf(f config.Field) (paths []string) {
	for _, item := range f.Items() {
		switch {
		case item == "-" && !f.Is("out"):
			paths = append(paths, "/dev/stdin")
		case item == "-":
			paths = append(paths, "/dev/stdout")
		case !f.TakesAsWord(item):
			paths = append(paths, item)
		}
	}
	return paths
}

// holds reports whether a Parquet file would lie within a folder.
func holds(folder, path string) bool {
	full, err := filepath.EvalSymlinks(folder)
	if err == nil {
		full, err = filepath.Abs(full)
	}
	inside := strings.HasPrefix(atomicfile.Destination(path), full+string(filepath.Separator))
	return err == nil && inside && resultfile.Format(path) == ".parquet"
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	return atomicfile.Destination(a) == atomicfile.Destination(b)
}

// checkStepFiles makes sure, before the first step replaces anything, that every result can be written,
// and that none replaces a file that the job reads and did not itself make, or a result that no step has used.
func checkStepFiles(steps []Step) error {
	var sources, results, unused []string
	model := "" // the last one fitted
	among := func(paths []string, path string) bool {
		return slices.ContainsFunc(paths, func(other string) bool { return sameFile(other, path) })
	}
	for _, s := range steps {
		fields := slices.Concat(config.Fields(&s.Common), config.Fields(s.Task))
		if err := checkFiles(fields); err != nil {
			return s.entry.Errorf("%s: %w", s.Name, err)
		}
		sources = append(sources, s.file)
		for _, f := range fields {
			if f.Name == modelKey && !f.IsSet() {
				unused = slices.DeleteFunc(unused, func(path string) bool { return path == model })
			}
			for _, path := range pathsOf(f) {
				switch {
				case !f.Is("path") || atomicfile.IsStdout(path):
				case f.Is("out") && among(sources, path):
					const format = "%s: %s %s would overwrite a file that the job reads; choose another name"
					return UsageError{s.entry.Errorf(format, s.Name, f.Name, path)}
				case f.Is("out") && among(unused, path):
					const format = "%s: %s %s is the same file as a result of an earlier step; choose another name"
					return UsageError{s.entry.Errorf(format, s.Name, f.Name, path)}
				case f.Is("out"):
					results, unused = append(results, path), append(unused, path)
					if f.Is("model") {
						model = path
					}
				case !among(results, path):
					sources = append(sources, path)
				default:
					unused = slices.DeleteFunc(unused, func(result string) bool { return sameFile(result, path) })
				}
			}
		}
	}
	return nil
}

// CheckSpares makes sure that no result replaces a file that some further settings name, which are those of a reader.
func CheckSpares(results, read []config.Field, reader string) error {
	for _, out := range results {
		for _, f := range read {
			same := func(path string) bool { return sameFile(path, out.String()) || holds(path, out.String()) }
			if out.IsSet() && f.Is("path") && slices.ContainsFunc(pathsOf(f), same) {
				return Usagef("%s %s would overwrite data that %s reads; choose another name",
					Spelling(out), out, reader)
			}
		}
	}
	return nil
}
