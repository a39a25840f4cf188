package narx

import (
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/model"
)

// fromFormat1 reads a manifest of format 1. That is one GP-NARX member without a disturbance, whose
// entries stand at the top. So do two settings of how the training file was read, and of the time column
// it has only the name of the clock.
func fromFormat1(r *store.Reader) (stored, error) {
	old, err := store.Decode[struct {
		Model
		storedMember
		Outputs []Process `json:"outputs"`
		Missing []string  `json:"missing"`
		Unnamed int       `json:"unnamed_columns"`
	}](r)
	old.Weight, old.Processes, old.Lead = 1, old.Outputs, old.Layout.MaxLag()
	old.Reading = model.Reading{Missing: old.Missing, Unnamed: old.Unnamed}
	if old.Next != nil {
		old.Reading.Time, old.Reading.Zone = []string{old.Next.Name}, old.Next.Zone
	}
	return stored{old.Model, []storedMember{old.storedMember}}, err
}
