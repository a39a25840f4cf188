package sdk

import (
	"fmt"
	"math"
)

// Role tells the host what a kernel parameter means.
type Role string

// The roles of a parameter. One that is none of these leaves the role empty.
const (
	RoleVariance    Role = "variance" // multiplies the whole kernel
	RoleLengthscale Role = "lengthscale"
	RolePeriod      Role = "period"
)

// Parameter declares a trainable parameter of a kernel, for data with unit variance, or of a mean function, in
// the data's units.
type Parameter struct {
	Name string `json:"name"`
	Help string `json:"help"`
	Role Role   `json:"role,omitempty"`
	// PerRegressor gives the parameter one value for each regressor that the kernel reads.
	PerRegressor bool `json:"per_regressor,omitempty"`
	// Training starts at Default·dim^DimPower.
	Default  float64 `json:"default"`
	DimPower float64 `json:"dim_power,omitempty"`
	// Training stays between Min and Max, and works on the logarithm where Min > 0.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Len returns how many values the parameter has over dim regressors.
func (p Parameter) Len(dim int) int {
	if p.PerRegressor {
		return dim
	}
	return 1
}

// Start returns the value at which training starts over dim regressors.
func (p Parameter) Start(dim int) float64 { return p.Default * math.Pow(float64(dim), p.DimPower) }

// Params holds one kernel's parameter values, or their gradient, in the order of declaration.
type Params struct {
	Declared []Parameter
	Dim      int
	Values   []float64
}

// DefaultParams returns the values at which training starts.
func DefaultParams(declared []Parameter, dim int) Params {
	params := Params{Declared: declared, Dim: dim}
	for _, p := range declared {
		for range p.Len(dim) {
			params.Values = append(params.Values, p.Start(dim))
		}
	}
	return params
}

// Vector views the values of the named parameter. It panics if there is none.
func (p Params) Vector(name string) []float64 {
	at := 0
	for _, d := range p.Declared {
		if d.Name == name {
			return p.Values[at : at+d.Len(p.Dim)]
		}
		at += d.Len(p.Dim)
	}
	panic(fmt.Sprintf("the component declares no parameter %q", name))
}

// Scalar returns the value of the named parameter.
func (p Params) Scalar(name string) float64 { return p.Vector(name)[0] }

// Add adds v to the named parameter, as a pullback does to a gradient.
func (p Params) Add(name string, v float64) { p.Vector(name)[0] += v }

// Hyper is one number that training may move.
type Hyper struct {
	Value    float64 // where it starts
	Min, Max float64
	Fixed    bool
	Given    bool // the user chose Value, so no heuristic may replace it
}

// Nearest returns the value nearest to this one that the parameter may take.
func (h Hyper) Nearest(value float64) float64 {
	if h.Fixed {
		return h.Value
	}
	return min(max(value, h.Min), h.Max)
}
