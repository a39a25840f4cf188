package present

import (
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/present/report"
)

// Failed is the series of a file that have no result.
type Failed struct {
	IDColumn string
	Of       int
	List     []Failure
}

// Failure is one of them.
type Failure struct {
	ID    string `json:"id"`
	Error string `json:"error"`
}

func failedAmong[T any](idColumn string, all []T, of func(T) Failure) Failed {
	f := Failed{idColumn, len(all), []Failure{}}
	for _, one := range all {
		if own := of(one); own.Error != "" {
			f.List = append(f.List, own)
		}
	}
	return f
}

// Total returns an error if they are all of the file's.
func (f Failed) Total() error {
	switch {
	case len(f.List) < f.Of:
		return nil
	case f.IDColumn == "":
		return errors.New(f.List[0].Error)
	}
	return fmt.Errorf("every series failed; the first is %q: %s", f.List[0].ID, f.List[0].Error)
}

// Each words them one by one.
func (f Failed) Each() (lines []string) {
	for _, one := range f.List {
		lines = append(lines, fmt.Sprintf("series %q failed: %s", one.ID, one.Error))
	}
	return lines
}

// String words how many they are, or is empty.
func (f Failed) String() string {
	var ids []string
	for _, one := range f.List {
		ids = append(ids, one.ID)
	}
	if len(ids) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d series failed: %s", len(ids), f.Of, someOf(ids))
}

// sections returns one that lists them, if there are any.
func (f Failed) sections() []report.Section {
	if len(f.List) == 0 {
		return nil
	}
	rows := [][]string{{f.IDColumn, "why"}}
	for _, one := range f.List[:min(len(f.List), rankedSeries)] {
		rows = append(rows, []string{one.ID, one.Error})
	}
	return []report.Section{{Title: "Failed series", Blocks: []report.Block{report.TableOf(rows, 2)}}}
}
