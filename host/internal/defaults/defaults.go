// Package defaults holds the choices that gpx makes where a job makes none. They are data, so that
// the host names no component and users can change them.
package defaults

import (
	_ "embed" // for the built-in file
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/sdk"
)

// Text is the built-in defaults file.
//
//go:embed defaults.yaml
var Text string

// Defaults mirrors the defaults file.
type Defaults struct {
	Kernels        []string `yaml:"kernels" flag:"repeat"`
	CurveKernels   []string `yaml:"curve-kernels" flag:"repeat"`
	Approximations []string `yaml:"approximations" flag:"repeat"`
	Simulators     []string `yaml:"simulators" flag:"repeat"`
	Reference      string   `yaml:"reference"`
	Series         []string `yaml:"series" flag:"repeat"`
	ComparedSeries string   `yaml:"compared-series"`
	Signal         string   `yaml:"signal"`
	Inducing       int      `yaml:"inducing"`
	Jitter         float64  `yaml:"jitter"`
	Samples        int      `yaml:"samples"`

	// The candidates of an automatic fit.
	Candidates         []string  `yaml:"candidates" flag:"repeat"`
	FurtherCandidates  []string  `yaml:"further-candidates" flag:"repeat"`
	UnstableCandidates []string  `yaml:"unstable-candidates" flag:"repeat"`
	Budget             int       `yaml:"budget"`
	Orders             []int     `yaml:"orders"`
	SearchInducing     []int     `yaml:"search-inducing"`
	Jitters            []float64 `yaml:"jitters"`
	Screening          []string  `yaml:"screening" flag:"repeat"`

	// File is the user's file, if one was read, and Added the entries in it that are not built in.
	File  string
	Added map[sdk.Kind][]string
}

// Load returns the built-in defaults, with each key replaced that the file at path has. With no
// path, that file is gpx/defaults.yaml in the user's config folder, if it exists.
func Load(path string) (Defaults, error) {
	entries, err := config.Parse("the built-in defaults", []byte(Text))
	if err != nil {
		return Defaults{}, err
	}
	builtIn, err := decode(entries)
	if err != nil {
		return builtIn, err
	}
	path, own, err := userEntries(path)
	if err != nil || len(own) == 0 {
		return builtIn, err
	}
	given := func(key string) bool {
		return slices.ContainsFunc(own, func(o config.Entry) bool { return o.Key == key })
	}
	d, err := decode(append(slices.DeleteFunc(entries, func(e config.Entry) bool { return given(e.Key) }), own...))
	if err != nil {
		return d, err
	}
	d.narrowSearch(given)
	d.File, d.Added = path, d.components()
	for kind, shipped := range builtIn.components() {
		isShipped := func(entry string) bool { return slices.Contains(shipped, entry) }
		d.Added[kind] = slices.DeleteFunc(d.Added[kind], isShipped)
	}
	return d, nil
}

func decode(entries []config.Entry) (d Defaults, err error) {
	for _, e := range entries {
		if err := e.Assign(config.Fields(&d)); err != nil {
			return d, err
		}
	}
	for _, f := range config.Fields(&d) {
		if !f.IsSet() && !strings.HasSuffix(f.Name, "-candidates") {
			return d, errors.New("the defaults file leaves " + f.Name + " empty or 0")
		}
	}
	for _, entry := range slices.Concat(d.Candidates, d.FurtherCandidates, d.UnstableCandidates) {
		if !candidateForm.MatchString(entry) {
			return d, fmt.Errorf("the defaults file has the candidate %q; write APPROXIMATION, "+
				"or APPROXIMATION with KERNEL", entry)
		}
	}
	return d, nil
}

var candidateForm = regexp.MustCompile(`(?i)^\s*([^\s(]+\s*(?:\(.*?\))?)(?:\s+with\s+(\S.*?))?\s*$`)

// SplitCandidate reads an entry of the form "APPROXIMATION with KERNEL". The kernel is empty if the entry has none,
// and the approximation if it is "lags", which stands for the first of Approximations that suits.
func SplitCandidate(entry string) (approximation, kernel string) {
	parts := candidateForm.FindStringSubmatch(entry)
	if parts == nil {
		return entry, ""
	}
	if approximation = strings.TrimSpace(parts[1]); strings.EqualFold(approximation, "lags") {
		approximation = ""
	}
	return approximation, parts[2]
}

// components returns every entry that names components, by their kind.
func (d Defaults) components() map[sdk.Kind][]string {
	kernels, approximations := slices.Concat(d.Kernels, d.CurveKernels), slices.Clone(d.Approximations)
	for _, entry := range slices.Concat(d.Candidates, d.FurtherCandidates, d.UnstableCandidates) {
		approximation, kernel := SplitCandidate(entry)
		approximations, kernels = append(approximations, approximation), append(kernels, kernel)
	}
	return map[sdk.Kind][]string{
		sdk.KindKernel:        kernels,
		sdk.KindApproximation: approximations,
		sdk.KindSimulator:     slices.Concat(d.Simulators, d.Screening, []string{d.Reference}),
		sdk.KindSeries:        slices.Concat(d.Series, []string{d.ComparedSeries, d.Signal}),
	}
}

// narrowSearch makes an automatic fit and a comparison, which have lists of their own, obey a user's plain default.
func (d *Defaults) narrowSearch(given func(key string) bool) {
	if given("kernels") && !given("further-candidates") {
		d.FurtherCandidates = slices.DeleteFunc(d.FurtherCandidates, func(entry string) bool {
			_, kernel := SplitCandidate(entry)
			return kernel != ""
		})
	}
	if given("inducing") && !given("search-inducing") {
		d.SearchInducing = []int{d.Inducing}
	}
	if given("series") && !given("compared-series") {
		d.ComparedSeries = d.Series[0]
	}
	if given("jitter") && !given("jitters") {
		d.Jitters = []float64{d.Jitter}
	}
}

// userEntries reads the file at path or, with no path, the user's own, and returns the path that it read.
func userEntries(path string) (string, []config.Entry, error) {
	if path != "" {
		entries, err := config.ReadFile(path)
		return path, entries, err
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", nil, nil // A user with no home has no such file.
	}
	path = filepath.Join(dir, "gpx", "defaults.yaml")
	entries, err := config.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return "", nil, nil
	}
	return path, entries, err
}
