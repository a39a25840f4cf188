package timeaxis

import (
	"encoding/json"
	"errors"
)

type storedAxis struct {
	Name string      `json:"name"`
	Runs []storedRun `json:"runs"`
}

type storedRun struct {
	From  int       `json:"from"`
	Clock Clock     `json:"clock"`
	Times []float64 `json:"times,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (a *Axis) MarshalJSON() ([]byte, error) {
	stored := storedAxis{Name: a.Name}
	for _, r := range a.runs {
		stored.Runs = append(stored.Runs, storedRun{r.from, r.clock, r.times})
	}
	return json.Marshal(stored)
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Axis) UnmarshalJSON(text []byte) error {
	var stored storedAxis
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if len(stored.Runs) == 0 {
		return errors.New("a time axis has no times")
	}
	*a = Axis{Name: stored.Name}
	for _, r := range stored.Runs {
		a.runs = append(a.runs, run{r.From, r.Clock, r.Times})
	}
	return nil
}
