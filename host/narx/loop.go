package narx

import (
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// diagnose notes how the inputs depend on the outputs, and returns the lags that a model may then read. Unless the user
// has named a structure, it refuses a log that cannot tell plant from controller.
func (l *Log) diagnose(r Record, s Structure, known knownPaths) (lags.Space, error) {
	space, err := lags.NewSpace(r, s.lags())
	if err != nil {
		return space, err
	}
	for input := range r.Inputs {
		from := func(k sdk.KnownPath) bool { return k.Input == input }
		if known.absent(from) == r.Outputs() && space.CanDrop(input) {
			space = space.Ignoring(input)
		}
	}
	for input, tie := range diagnose.Ties(r) {
		if tie != nil && space.CanDrop(input) { // A model would fit noise to what little is its own.
			space = space.Ignoring(input)
		}
	}
	standard, kinds := diagnose.Standardise(r), make([]diagnose.Kind, r.Inputs)
	var segments []linalg.Matrix
	if !space.Static() && !folds.Sparse(r) {
		sample := folds.Division{Rows: priors.ScreenRows, Scored: priors.ScreenRows}.Divide(r).Record
		segments = standard.Segments(sample.Experiments)
		kinds = diagnose.Test(segments, r.Inputs)
	}
	told, moved := s.Setpoints.Cols > 0, diagnose.Moves(s.Setpoints, r.Experiments)
	if told && r.Inputs > 0 && slices.Max(kinds) == diagnose.Open { // Nothing says which input it is.
		kinds = slices.Repeat([]diagnose.Kind{diagnose.Controlled}, r.Inputs)
	}
	for input, kind := range kinds {
		name := r.Signals[input].Name
		if kind == diagnose.Open {
			if diagnose.Opposes(segments, r.Inputs, input) {
				space.Earliest[input] = 1
			}
			continue
		}
		l.Controlled = append(l.Controlled, name)
		if kind == diagnose.Determined && !moved {
			l.Determined = append(l.Determined, name)
		} else if diagnose.ActsAtOnce(segments, r.Inputs, input) {
			l.Direct = append(l.Direct, name)
			continue
		}
		l.tight = l.tight || kind >= diagnose.Switched || told || diagnose.Tight(segments, r.Inputs, input)
		space.Earliest[input] = 1 // In the same row it gives the output away.
	}
	if len(l.Determined) > 0 && !space.NamesOrders() && s.NK == nil && s.Approximation == "" {
		return space, r.Errorf("column %q follows from the outputs, as it does under feedback control at one "+
			"setpoint, so the log cannot tell the plant from its controller; log some steps of the setpoint, add a "+
			"small signal of its own to that input, or put the loop in manual and step it; if the setpoint did move, "+
			"name its column with --setpoint; to fit all the same, name the structure, as with --na 1 --nb 1 --nk 1, "+
			"or give --nk 0 if there is no controller and the plant answers at once", l.Determined[0])
	}
	for _, input := range diagnose.Setpoints(segments, kinds, standard.Centres, standard.Sizes) {
		if space.CanDrop(input) { // It would take the plant's gain, and leave the loop's.
			space, l.Setpoints = space.Ignoring(input), append(l.Setpoints, r.Signals[input].Name)
		}
	}
	return space, nil
}
