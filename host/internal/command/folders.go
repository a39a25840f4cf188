package command

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
)

// withoutFolders shortens each path in a job to its file's name. Models, pages and parts get passed around, and
// a folder tells who made them, and for whom.
func withoutFolders(jobText string) string {
	var keys []string
	for _, c := range All() {
		for _, f := range slices.Concat(config.Fields(c.New()), config.Fields(&job.Common{})) {
			if f.Is("path") {
				keys = append(keys, f.Name)
			}
		}
	}
	var hidden strings.Builder
	for line := range strings.Lines(jobText) {
		key, value, _ := strings.Cut(line, ":")
		if slices.Contains(keys, strings.TrimSpace(key)) && strings.ContainsAny(value, `/\`) {
			line = key + ": " + fileNamesIn(strings.TrimSpace(value)) + "\n"
		}
		hidden.WriteString(line)
	}
	return hidden.String()
}

// fileNamesIn takes a path or a list of them, as YAML.
func fileNamesIn(value string) string {
	var setting struct {
		Items []string `yaml:"items" flag:"repeat"`
	}
	if entries, err := config.Parse("", []byte("items: "+value)); err == nil {
		_ = entries[0].Assign(config.Fields(&setting)) // What cannot be read is left out.
	}
	return config.FormatValue(fileNames(setting.Items), strings.HasPrefix(value, "["))
}

func fileNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, fileName(path))
	}
	return names
}

func fileName(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Base(path)
}
