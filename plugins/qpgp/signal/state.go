package signal

import (
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The names in the state that are read back.
const (
	keyForm      = "form"
	keyScalars   = "signal"
	keyParams    = "parameters"
	keyVariances = "harmonic_variances"
	keyTemplate  = "template"
	keyPrecision = "precision"
)

var formNames = []string{Aperiodic: "no cycle", Strict: "strict", Drifting: "drifting", Wandering: "wandering"}

// fitted is a model with all that it takes to apply it.
type fitted struct {
	Mode
	Units
	template []float64 // the coefficients of the waves, and then the level; may be empty
}

// Holds reports whether a state is that of this model.
func Holds(state sdk.State) bool { return state.Array(keyScalars) != nil }

// estimates lists the quantities that the bootstrap covers, with κ at so many lags.
func (f fitted) estimates(lags int) sdk.State {
	scale, omega := f.Spread*f.Spread, f.Omega()
	noise := sdk.Scalar("nugget", scale*math.Exp(2*f.Params[jitter]), "variance of the measurement noise")
	if f.Form == Aperiodic {
		return sdk.State{noise}
	}
	kappa := make([]float64, lags)
	for lag := range kappa {
		for h, variance := range f.variances {
			kappa[lag] += (1 - omega*omega) * scale * variance * math.Cos(2*math.Pi*float64((h+1)*lag)/float64(lags))
		}
	}
	return sdk.State{
		sdk.Array(sdk.PeriodsName, []float64{1 / f.Frequency}, "length of the cycle, on average"),
		sdk.Scalar("omega", omega, "correlation of each cycle's shape with the last"),
		sdk.Array("kappa", kappa, "covariance of an innovation, by lag"),
		noise,
	}
}

func (f fitted) state(lags int) sdk.State {
	flat := 0.0
	if f.Flat {
		flat = 1
	}
	state := append(f.estimates(lags),
		sdk.Word(keyForm, formNames[f.Form], "whether the shape drifts, and the phase wanders too"),
		sdk.Array(keyScalars, []float64{f.Frequency, f.Deviation, f.Centre, f.Spread, flat}, ""),
		sdk.Array(keyParams, slices.Concat(f.Params[:], f.Shape), ""),
		sdk.Array(keyVariances, f.variances, ""),
		sdk.Array(keyTemplate, f.template, ""),
		sdk.Array(keyPrecision, f.precision.Data, ""))
	if f.Form == Wandering {
		state = append(state, sdk.Scalar("wander", math.Sqrt(f.diffusion()), "cycles by which the phase strays in one"))
	}
	return state
}

// fittedOf reads a state that may have come from a damaged file.
func fittedOf(state sdk.State) (f fitted, err error) {
	scalars, params, precision := state.Array(keyScalars), state.Array(keyParams), state.Array(keyPrecision)
	f.Form, f.variances = Form(slices.Index(formNames, state.Word(keyForm))), state.Array(keyVariances)
	f.template = state.Array(keyTemplate)
	side := int(math.Sqrt(float64(len(precision))))
	harmonics := len(f.variances)
	badCycle := harmonics > mostHarmonics || (f.Form == Aperiodic) != (harmonics == 0)
	badTemplate := len(f.template) > 0 && len(f.template) != 2*harmonics+1
	if len(scalars) != 5 || len(params) < parameters || !vec.Finite(params) || f.Form < 0 || badCycle || badTemplate {
		return f, errors.New("the model is damaged: its state is not that of a signal; fit it again")
	}
	f.Frequency, f.Deviation = scalars[0], scalars[1]
	f.Centre, f.Spread, f.Flat = scalars[2], scalars[3], scalars[4] != 0
	f.Params, f.Shape = [parameters]float64(params), params[parameters:]
	f.Harmonics, f.precision = harmonics, linalg.Wrap(side, side, precision[:side*side])
	return f, nil
}

// setTemplate takes the mean of a record's last cycles, if their rows resolve them.
func (f *fitted) setTemplate(r Record) error {
	const steps = 3
	m, count, interval := &f.Model, len(r.Times), r.interval()
	if m.Form == Aperiodic || m.Frequency*interval*FewestInCycle > 1 {
		return nil
	}
	from, _ := slices.BinarySearch(r.Times, r.Times[count-1]-tunedCycles/m.Frequency)
	r = r.part(min(max(from, count-windowRows), max(count-tunedRows/2, 0)), count)
	var s solver
	var c course
	if m.Form == Wandering {
		c.phases = register(r, interval, 1/m.Frequency, r.Times)
	}
	c, err := s.follow(m, r, c, steps)
	if err != nil {
		return err
	}
	f.template = make([]float64, m.constantAt()+1)
	own, waves := make([]float64, m.constantAt()+1), make([]float64, m.constantAt())
	s.posterior.Each(func(i int, earlier, later []float64) {
		m.coefficients(own[:len(waves)], earlier, later)
		setWaves(waves, c.phaseAt(m, r, i), 0)
		own[len(waves)] = r.Values[i] - vec.Dot(own[:len(waves)], waves)
		vec.Axpy(1/float64(len(r.Times)), own, f.template)
	})
	return nil
}
