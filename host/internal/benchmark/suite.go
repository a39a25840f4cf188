package benchmark

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk/suggest"
)

// MaxSeeds is the most seeds for a data set.
const MaxSeeds = 1000

// Suite is a suite file.
type Suite struct {
	Seeds     *int   `yaml:"seeds"`
	Reference string `yaml:"reference"`
	Sets      []DataSet
	Methods   []Method
}

// Sections are the commands of a job, by name, with their keys.
type Sections map[string]config.Entry

// DataSet is a job whose last command is scored. Its name is the key of its entry.
type DataSet struct {
	Entry    config.Entry
	Sections Sections
	Quoted   []Baseline
	Group    string   `yaml:"group"`
	Seeds    *int     `yaml:"seeds"`
	Scale    *float64 `yaml:"scale"`
	Scoring
}

// Scoring holds what only some kinds of data set are scored by.
type Scoring struct {
	Season     *int     `yaml:"season"`
	Sample     *int     `yaml:"sample"`
	Truth      string   `yaml:"truth"`
	TruePeriod *float64 `yaml:"true-period"`
	Catalogue  string   `yaml:"catalogue" flag:"path"`
	Tolerance  *float64 `yaml:"tolerance"`
}

// Method is keys that are laid over those of the data sets. Its name is the key of its entry.
type Method struct {
	Entry    config.Entry
	Sections Sections
	// Shared are the keys that are for all commands.
	Shared []config.Entry
}

// AppliesTo reports whether the method has keys for one of a data set's commands, or names no command.
func (m Method) AppliesTo(d DataSet) bool {
	for name := range m.Sections {
		if _, has := d.Sections[name]; has {
			return true
		}
	}
	return len(m.Sections) == 0
}

// Read reads a suite whose data sets and methods may have sections for some commands.
func Read(path string, commands []string) (s Suite, err error) {
	entries, err := config.ReadFile(path)
	if err != nil {
		return s, err
	}
	for _, e := range entries {
		switch e.Key {
		case "data":
			s.Sets, err = readEach(e, commands, readDataSet)
		case "methods":
			s.Methods, err = readEach(e, commands, readMethod)
		default:
			err = cmp.Or(e.Assign(config.Fields(&s), "data", "methods"), checkSeeds(e, s.Seeds))
		}
		if err != nil {
			return s, err
		}
	}
	if len(s.Sets) == 0 {
		return s, fmt.Errorf("%s has no data set; name each under data:, with sections as in a job", path)
	}
	if len(s.Methods) == 0 {
		s.Methods = []Method{{Entry: config.Entry{Key: "automatic"}}}
	}
	return s, s.checkNames(entries)
}

// reader makes a data set or a method of its sections and its other keys. words are the keys that start a section.
type reader[T any] func(e config.Entry, sections Sections, rest []config.Entry, words []string) (T, error)

func readEach[T any](list config.Entry, commands []string, read reader[T]) (all []T, err error) {
	named, err := list.Entries()
	if err != nil {
		return nil, err
	}
	for _, e := range named {
		if strings.TrimSpace(e.Key) == "" {
			return nil, e.Errorf("an entry of %s has no name", list.Key)
		}
		sections := Sections{}
		rest, err := sections.take(e, "", commands)
		if err != nil {
			return nil, err
		}
		one, err := read(e, sections, rest, nextWords(commands, ""))
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// take adds the sections in a mapping, and returns its other keys. A command of two words is nested, as in a job.
func (s Sections) take(e config.Entry, prefix string, commands []string) (rest []config.Entry, err error) {
	keys, err := keysOf(e)
	for _, key := range keys {
		switch name, words := prefix+key.Key, nextWords(commands, prefix); {
		case slices.Contains(commands, name):
			s[name] = key
		case slices.Contains(words, key.Key):
			_, err = s.take(key, name+" ", commands)
		case prefix != "":
			err = key.Assign(nil, words...)
		default:
			rest = append(rest, key)
		}
		if err != nil {
			break
		}
	}
	return rest, err
}

func nextWords(commands []string, prefix string) (words []string) {
	for _, name := range commands {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			words = append(words, strings.Fields(rest)[0])
		}
	}
	return words
}

// keysOf returns the entries of a mapping, which may be left empty.
func keysOf(e config.Entry) ([]config.Entry, error) {
	if e.IsEmpty() {
		return nil, nil
	}
	return e.Entries()
}

func readMethod(e config.Entry, sections Sections, rest []config.Entry, words []string) (Method, error) {
	for _, key := range rest {
		if shared := []string{"set", "defaults", "memory"}; !slices.Contains(shared, key.Key) {
			return Method{}, key.Errorf("%w; a command's keys go under its name, as in fit: {kernel: rbf}",
				suggest.Unknown("key", key.Key, slices.Concat(words, shared)))
		}
	}
	return Method{e, sections, rest}, nil
}

func readDataSet(e config.Entry, sections Sections, rest []config.Entry, words []string) (d DataSet, err error) {
	d = DataSet{Entry: e, Sections: sections}
	for _, key := range rest {
		if key.Key == "quoted" {
			d.Quoted, err = readQuoted(key)
		} else {
			err = assign(key, config.Fields(&d), append(words, "quoted")...)
		}
		if err != nil {
			return d, err
		}
	}
	for _, f := range config.Fields(&d) {
		if v, err := strconv.ParseFloat(f.String(), 64); err == nil && v <= 0 && f.Type() != "string" {
			return d, e.Errorf("%s: %s must be above 0, not %s", e.Key, f.Name, f)
		}
	}
	return d, checkSeeds(e, d.Seeds)
}

func checkSeeds(e config.Entry, seeds *int) error {
	if seeds != nil && (*seeds < 1 || *seeds > MaxSeeds) {
		return e.Errorf("seeds must be between 1 and %d, not %d", MaxSeeds, *seeds)
	}
	return nil
}

// readQuoted reads figures from elsewhere. A list has one for each output.
func readQuoted(e config.Entry) (all []Baseline, err error) {
	named, err := e.Entries()
	if err != nil {
		return nil, err
	}
	for _, one := range named {
		var figures struct {
			Error    []float64 `yaml:"error"`
			Interval []float64 `yaml:"interval-score"`
		}
		keys, err := one.Entries()
		for _, key := range keys {
			err = cmp.Or(err, key.Assign(config.Fields(&figures)))
		}
		if err != nil {
			return nil, err
		}
		if len(figures.Error) == 0 || slices.Min(slices.Concat(figures.Error, figures.Interval)) <= 0 {
			return nil, one.Errorf("%s: quote an error and, if you like, an interval-score, both above 0", one.Key)
		}
		quoted := Baseline{one.Key, Scores{Error: score.Value(meanSize(figures.Error))}}
		if len(figures.Interval) > 0 {
			quoted.Scores[Interval] = score.Value(meanSize(figures.Interval))
		}
		all = append(all, quoted)
	}
	return all, nil
}

// checkNames makes sure that each name in the table means one thing, and that each is used.
func (s Suite) checkNames(top []config.Entry) error {
	names := slices.Clone(builtIn)
	for _, m := range s.Methods {
		if slices.Contains(builtIn, m.Entry.Key) {
			return m.Entry.Errorf("%q is the name of a baseline; give the method another", m.Entry.Key)
		}
		if !slices.ContainsFunc(s.Sets, m.AppliesTo) {
			return m.Entry.Errorf("no data set has a command that the method %q has keys for", m.Entry.Key)
		}
		names = append(names, m.Entry.Key)
	}
	taken := len(names)
	for _, d := range s.Sets {
		if !slices.ContainsFunc(s.Methods, func(m Method) bool { return m.AppliesTo(d) }) {
			return d.Entry.Errorf("no method has keys for a command of %q; add one, such as automatic: {}", d.Entry.Key)
		}
		for _, q := range d.Quoted {
			if slices.Contains(names[:taken], q.Name) {
				return d.Entry.Errorf("%q is the name of a method or a baseline; quote it under another", q.Name)
			}
			if !slices.Contains(names, q.Name) {
				names = append(names, q.Name)
			}
		}
	}
	i := slices.IndexFunc(top, func(e config.Entry) bool { return e.Key == "reference" })
	if i >= 0 && !slices.Contains(names, s.Reference) {
		return top[i].Errorf("%w", suggest.Unknown("reference", s.Reference, names))
	}
	return nil
}
