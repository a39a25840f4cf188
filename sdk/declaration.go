package sdk

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

var validName = regexp.MustCompile(`^[A-Za-z]([A-Za-z0-9_-]{0,62}[A-Za-z0-9])?$`)

// CheckName refuses a name for a component, option or parameter that users could not write in an expression.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf(
			"%q is not a name: use up to 64 of the letters a to z and digits, a letter first, with - or _ between",
			name,
		)
	}
	return nil
}

// check finds the declarations that the host could not store, show or set.
func (i Info) check() error {
	if i.Kind == KindMean && len(i.Variables) == 0 {
		return errors.New("a mean function needs at least one name in Variables")
	}
	names := slices.Clone(i.Variables)
	for _, p := range i.Parameters {
		if !ordered(p.Min, p.Default, p.Max) || !ordered(p.DimPower) {
			return fmt.Errorf("parameter %q needs finite Min ≤ Default ≤ Max", p.Name)
		}
		if i.Kind == KindMean && (p.PerRegressor || p.DimPower != 0) {
			return fmt.Errorf("parameter %q of a mean function is one number, without PerRegressor or DimPower", p.Name)
		}
		names = append(names, p.Name)
	}
	for _, o := range i.Options {
		if !ordered(o.Min, o.Max) {
			return fmt.Errorf("option %q needs finite limits, the lower first; sdk.Unbounded stands for none", o.Name)
		}
		if _, err := o.Parse(o.Format(o.Default)); err != nil {
			return fmt.Errorf("the default of option %q: %w", o.Name, err)
		}
		names = append(names, o.Name)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if err := CheckName(name); err != nil {
			return err
		}
		if seen[strings.ToLower(name)] {
			return fmt.Errorf("%q is declared twice", name)
		}
		seen[strings.ToLower(name)] = true
	}
	if err := CheckName(i.Name); err != nil {
		return err
	}
	if !slices.Contains([]Kind{KindKernel, KindApproximation, KindSimulator, KindSeries, KindMean}, i.Kind) {
		return errors.New("its kind must be kernel, approximation, simulator, series or mean")
	}
	return nil
}

// ordered reports whether the values are finite and never fall.
func ordered(values ...float64) bool {
	last := -Unbounded
	for _, v := range values {
		if math.IsNaN(v) || v < last || v > Unbounded {
			return false
		}
		last = v
	}
	return true
}
