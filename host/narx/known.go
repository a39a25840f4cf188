package narx

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// knownPaths holds at most one path for each input and output, in the data's units and in rows.
type knownPaths []sdk.KnownPath

// parseKnown reads statements of the form "INPUT -> OUTPUT = FACT, …". One without an output is about each.
func parseKnown(texts []string, signals []model.Signal, inputs int, clock *table.Clock) (all knownPaths, err error) {
	for _, text := range texts {
		if err := all.add(text, signals[:inputs], signals[inputs:]); err != nil {
			return nil, fmt.Errorf("known %.200q: %w", text, err)
		}
	}
	for o, output := range signals[inputs:] {
		if all.absent(func(k sdk.KnownPath) bool { return k.Output == o }) == inputs && inputs > 0 {
			return nil, fmt.Errorf("known: that leaves %q no input; fit it on its own, without inputs", output.Name)
		}
	}
	interval, _ := model.Interval(clock)
	for i := range all {
		k := &all[i]
		if k.Delay = k.Delay.Times(1 / interval); k.Form == sdk.Integrates {
			k.Gain = k.Gain.Times(interval)
		}
		sized := func(end float64) bool { return end != 0 && !math.IsInf(end, 0) }
		if k.Form == sdk.Acts && (sized(k.Gain.Least) || sized(k.Gain.Most)) { // An integrator's gain has another unit.
			k.Form = sdk.Settles
		}
	}
	return all, nil
}

func (all *knownPaths) add(text string, inputs, outputs []model.Signal) error {
	pair, facts, _ := strings.Cut(text, "=")
	from, to, one := strings.Cut(pair, "->")
	input, err := model.FindSignal(inputs, from)
	if err != nil {
		return fmt.Errorf("it must begin with an input: %w", err)
	}
	first, end := 0, len(outputs)
	if one {
		if first, err = model.FindSignal(outputs, to); err != nil {
			return fmt.Errorf("an output must follow the arrow: %w", err)
		}
		end = first + 1
	}
	for o := first; o < end; o++ {
		i := slices.IndexFunc(*all, func(k sdk.KnownPath) bool { return k.Input == input && k.Output == o })
		if i < 0 {
			blank := sdk.KnownPath{Input: input, Output: o, Gain: sdk.Anything(), Delay: sdk.Anything()}
			i, *all = len(*all), append(*all, blank)
		}
		for fact := range strings.SplitSeq(strings.Trim(facts, " []"), ",") {
			if err := learn(&(*all)[i], strings.ToLower(strings.TrimSpace(fact))); err != nil {
				return err
			}
		}
	}
	return nil
}

var rangeForm = regexp.MustCompile(`^(gain|delay)\s*(?:>=?\s*(\S+)|<=?\s*(\S+)|(\S+?)\s*\.\.\s*(\S+))$`)

// learn narrows a path by one fact.
func learn(k *sdk.KnownPath, fact string) error {
	parts, form := rangeForm.FindStringSubmatch(fact), sdk.PathForm(fact)
	switch {
	case form == sdk.Settles || form == sdk.Integrates || form == sdk.NoPath:
		if k.Form != sdk.Acts && k.Form != form {
			return fmt.Errorf("%q goes against %q; leave one out", form, k.Form)
		}
		k.Form = form
	case parts == nil:
		return fmt.Errorf("%q is no fact; write gain or delay with > A, < B or A..B, or integrates, settles or none",
			fact)
	default:
		r := map[string]*sdk.Range{"gain": &k.Gain, "delay": &k.Delay}[parts[1]]
		least, errLeast := rangeEnd(parts[2]+parts[4], r.Least)
		most, errMost := rangeEnd(parts[3]+parts[5], r.Most)
		if err := errors.Join(errLeast, errMost); err != nil {
			return err
		}
		r.Least, r.Most = max(r.Least, least), min(r.Most, most)
	}
	switch {
	case k.Gain.Least >= k.Gain.Most:
		return errors.New("it leaves no range for the gain; put the lower end first, and the upper one above it")
	case max(k.Delay.Least, 0) > k.Delay.Most:
		return errors.New("it leaves no delay of 0 or more; put the lower end first")
	case k.Form == sdk.NoPath && (k.Gain != sdk.Anything() || k.Delay != sdk.Anything()):
		return errors.New("an input with no effect has no gain or delay; leave one out")
	}
	return nil
}

func rangeEnd(text string, otherwise float64) (float64, error) {
	if text == "" {
		return otherwise, nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(value) < model.MaxValue) {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return value, nil
}

// absent counts those of some paths that are known not to exist.
func (all knownPaths) absent(among func(sdk.KnownPath) bool) (count int) {
	for _, k := range all {
		if among(k) && k.Form == sdk.NoPath {
			count++
		}
	}
	return count
}

// left returns what an approximation must heed, given its layout. An input that it does not read has no path already.
func (all knownPaths) left(l sdk.Layout, signals []model.Signal) (rest knownPaths, err error) {
	for _, k := range all {
		if len(lags.OfColumn(l, k.Input)) > 0 {
			rest = append(rest, k)
		} else if k.Form != sdk.NoPath {
			return nil, fmt.Errorf("known: the model cannot read column %q, which has no lags, is tied to other "+
				"inputs or is a setpoint; leave out what is known of it", signals[k.Input].Name)
		}
	}
	return rest, nil
}

// scaled returns the paths in a model's scaled units.
func (all knownPaths) scaled(m *Model) knownPaths {
	all = slices.Clone(all)
	for i, k := range all {
		all[i].Gain = k.Gain.Times(m.Columns[k.Input].Scale / m.outputColumn(k.Output).Scale)
	}
	return all
}

func (all knownPaths) needs() []model.Need {
	if len(all) == 0 {
		return nil
	}
	return []model.Need{{Capability: sdk.Known, To: "heed what is known of a path"}}
}
