// Package defaults holds the choices that gpx makes where a job makes none. They are data, so that
// the host names no component and users can change them.
package defaults

import (
	_ "embed" // for the built-in file
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
)

// Text is the built-in defaults file.
//
//go:embed defaults.yaml
var Text string

// Defaults mirrors the defaults file.
type Defaults struct {
	Kernels        []string `yaml:"kernels" flag:"repeat"`
	Approximations []string `yaml:"approximations" flag:"repeat"`
	Simulators     []string `yaml:"simulators" flag:"repeat"`
	Reference      string   `yaml:"reference"`
	Series         []string `yaml:"series" flag:"repeat"`
	Inducing       int      `yaml:"inducing"`
	Jitter         float64  `yaml:"jitter"`
	Samples        int      `yaml:"samples"`

	// The candidates of an automatic fit.
	Budget         int       `yaml:"budget"`
	Orders         []int     `yaml:"orders"`
	FirstOrders    []int     `yaml:"first-orders"`
	LinearKernels  []string  `yaml:"linear-kernels" flag:"repeat"`
	SearchKernels  []string  `yaml:"search-kernels" flag:"repeat"`
	Strengths      []float64 `yaml:"strengths"`
	SearchInducing []int     `yaml:"search-inducing"`
	Jitters        []float64 `yaml:"jitters"`
	Refinements    []string  `yaml:"refinements" flag:"repeat"`
	Screening      []string  `yaml:"screening" flag:"repeat"`
}

// Load returns the built-in defaults, with each key replaced that the file at path has. With no
// path, that file is gpx/defaults.yaml in the user's config folder, if it exists.
func Load(path string) (Defaults, error) {
	var d Defaults
	entries, err := config.Parse("the built-in defaults", []byte(Text))
	if err != nil {
		return d, err
	}
	own, err := userEntries(path)
	if err != nil {
		return d, err
	}
	given := func(key string) bool {
		return slices.ContainsFunc(own, func(o config.Entry) bool { return o.Key == key })
	}
	entries = slices.DeleteFunc(entries, func(e config.Entry) bool { return given(e.Key) })
	for _, e := range append(entries, own...) {
		if err := e.Assign(config.Fields(&d)); err != nil {
			return d, err
		}
	}
	for _, f := range config.Fields(&d) {
		if !f.IsSet() {
			return d, errors.New("the defaults file leaves " + f.Name + " empty or 0")
		}
	}
	d.narrowSearch(given)
	return d, nil
}

// narrowSearch makes an automatic fit, which reads only the lists of candidates, obey a user's plain default.
func (d *Defaults) narrowSearch(given func(key string) bool) {
	if given("kernels") && !given("search-kernels") {
		d.SearchKernels = d.Kernels
	}
	if given("inducing") && !given("search-inducing") {
		d.SearchInducing = []int{d.Inducing}
	}
	if given("jitter") && !given("jitters") {
		d.Jitters = []float64{d.Jitter}
	}
}

func userEntries(path string) ([]config.Entry, error) {
	if path != "" {
		return config.ReadFile(path)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, nil // A user with no home has no such file.
	}
	entries, err := config.ReadFile(filepath.Join(dir, "gpx", "defaults.yaml"))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return entries, err
}
