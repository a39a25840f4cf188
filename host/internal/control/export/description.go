package export

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"unicode"

	"github.com/gpx/gpx/host/model"
)

// description is an FMU's modelDescription.xml, in FMI 2.0.
type description struct {
	XMLName      xml.Name `xml:"fmiModelDescription"`
	Version      string   `xml:"fmiVersion,attr"`
	Name         string   `xml:"modelName,attr"`
	GUID         string   `xml:"guid,attr"`
	Tool         string   `xml:"generationTool,attr"`
	CoSimulation struct {
		Identifier string  `xml:"modelIdentifier,attr"`
		AnyStep    bool    `xml:"canHandleVariableCommunicationStepSize,attr"`
		SavesState bool    `xml:"canGetAndSetFMUstate,attr"`
		Sources    []named `xml:"SourceFiles>File"`
	}
	Units      *units `xml:"UnitDefinitions"` // The standard has no empty list.
	Experiment struct {
		Step float64 `xml:"stepSize,attr"`
	} `xml:"DefaultExperiment"`
	Variables []variable `xml:"ModelVariables>ScalarVariable"`
	Outputs   []unknown  `xml:"ModelStructure>Outputs>Unknown"`
	Initial   []unknown  `xml:"ModelStructure>InitialUnknowns>Unknown"`
}

type (
	named struct {
		Name string `xml:"name,attr"`
	}
	units struct {
		Unit []named
	}
	unknown struct {
		Index int `xml:"index,attr"` // among the variables, from 1
	}
	variable struct {
		Name        string `xml:"name,attr"`
		Reference   int    `xml:"valueReference,attr"`
		Help        string `xml:"description,attr,omitempty"`
		Causality   string `xml:"causality,attr"`
		Variability string `xml:"variability,attr"`
		Real        *number
		Boolean     *boolean
	}
	number struct {
		Unit  string   `xml:"unit,attr,omitempty"`
		Start *float64 `xml:"start,attr"`
	}
	boolean struct {
		Start bool `xml:"start,attr"`
	}
)

// StartValues are those of the reals that an importer sets: the inputs, the measured outputs and the first outputs.
func (s source) StartValues() (values []float64) {
	for _, c := range slices.Concat(s.Inputs, s.Outputs, s.Outputs) {
		values = append(values, *cmp.Or(c.Median, &c.Mean))
	}
	return values
}

// variables lists the reals in the order of the template's value references, and then the booleans.
func (s source) variables() (all []variable) {
	starts := s.StartValues()
	for _, kind := range []struct {
		columns                              []model.Column
		suffix, causality, variability, help string
		squared                              bool
	}{
		{s.Inputs, "", "input", "continuous", "", false},
		{s.Outputs, ".measured", "input", "continuous", "read while observe is true; NaN is a gap", false},
		{s.Outputs, ".start", "parameter", "fixed", "the first output, unless the model starts steady", false},
		{s.Outputs, "", "output", "discrete", "", false},
		{s.Outputs, ".variance", "output", "discrete", "of a measurement, given the rows before it", true},
	} {
		for _, c := range kind.columns {
			name := oneLine(c.Name) + kind.suffix
			v := variable{name, len(all), kind.help, kind.causality, kind.variability, &number{}, nil}
			if len(all) < len(starts) {
				v.Real.Start = &starts[len(all)]
			}
			if !kind.squared {
				v.Real.Unit = oneLine(c.Unit)
			}
			all = append(all, v)
		}
	}
	all = append(all,
		variable{"observe", 0, "follow the measured outputs, and predict", "input", "discrete", nil, &boolean{false}},
		variable{"steady", 1, "start at rest under the first inputs", "parameter", "fixed", nil, &boolean{true}})
	// A column keeps its name, and any other variable gives way.
	taken := map[string]bool{}
	for _, isColumn := range []bool{true, false} {
		for i := range all {
			if v := &all[i]; isColumn == (v.Help == "") {
				for taken[v.Name] {
					v.Name += "_"
				}
				taken[v.Name] = true
			}
		}
	}
	return all
}

// oneLine replaces what the standard allows in no name.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (s source) describe(sources []entry) ([]byte, error) {
	d := description{Version: "2.0", Name: s.Name, GUID: s.GUID, Tool: "gpx " + s.Version, Variables: s.variables()}
	d.CoSimulation.Identifier, d.CoSimulation.AnyStep, d.CoSimulation.SavesState = s.Name, true, true
	d.Experiment.Step = s.Interval
	for _, e := range sources {
		d.CoSimulation.Sources = append(d.CoSimulation.Sources, named{e.name})
	}
	var used units
	for i, v := range d.Variables {
		if v.Causality == "output" {
			d.Outputs = append(d.Outputs, unknown{i + 1})
		}
		if v.Real != nil && v.Real.Unit != "" && !slices.Contains(used.Unit, named{v.Real.Unit}) {
			used.Unit, d.Units = append(used.Unit, named{v.Real.Unit}), &used
		}
	}
	d.Initial = d.Outputs
	text, err := xml.MarshalIndent(d, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
