package benchmark

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/plugins"
)

// Table is the result of a suite.
type Table struct {
	Suite    string    `json:"suite"`
	Groups   []Group   `json:"groups"`
	Failed   []Failure `json:"failed"`
	Cautions []string  `json:"cautions"`
}

// Group is data sets over which the methods are ranked.
type Group struct {
	Name      string     `json:"name"`
	Reference string     `json:"reference"` // that ratios are to
	Sets      []Set      `json:"data"`
	Standings []Standing `json:"standings"`
}

// Set is the result on one data set.
type Set struct {
	Name    string `json:"name"`
	Measure string `json:"measure"`
	Rows    []Row  `json:"rows"`
}

// Role says what a row is of.
type Role string

// The roles.
const (
	OfMethod   Role = "method"
	OfBaseline Role = "baseline"
	OfQuoted   Role = "quoted"
)

// Row is the result of one method or baseline on one data set. A seed that failed leaves all its figures undefined,
// since a failure must not improve them.
type Row struct {
	Method  string            `json:"method"`
	Role    Role              `json:"role"`
	Failed  int               `json:"failed"` // seeds
	Figures map[Figure]Spread `json:"figures"`
	Rank    float64           `json:"rank"` // by the median error
	Ratios
	Seeds []Scores `json:"seeds"` // nil for one that failed
	// Provenance lists the components that any seed of a method used.
	Provenance []plugins.Use `json:"provenance,omitempty"`
}

// Spread is a figure over the seeds.
type Spread struct {
	Median score.Value `json:"median"`
	Min    score.Value `json:"min"`
	Max    score.Value `json:"max"`
}

// Spread returns a figure, which is undefined if it does not apply.
func (r Row) Spread(f Figure) Spread {
	if s, applies := r.Figures[f]; applies {
		return s
	}
	return spreadOf([]float64{math.NaN()})
}

// Failure is a cell without a result.
type Failure struct {
	Set    string `json:"data"`
	Method string `json:"method"`
	Seed   uint64 `json:"seed"`
	Error  string `json:"error"`
}

func (f Failure) String() string {
	return fmt.Sprintf("%s on %s with seed %d failed: %s", f.Method, f.Set, f.Seed, f.Error)
}

// Failure words that of a cell.
func (p Plan) Failure(u Unit, c Cell) Failure {
	set := p.Sets[u.Set]
	return Failure{set.Name, set.Methods[u.Method], p.FirstSeed + uint64(u.Seed), c.Failure}
}

// Table sums up one cell for each of the units, in their order.
func (p Plan) Table(cells []Cell) Table {
	t := Table{Suite: p.Suite, Failed: []Failure{}, Cautions: []string{}}
	placed := map[Unit]Cell{}
	for i, u := range p.Units() {
		if placed[u] = cells[i]; cells[i].Failure != "" {
			t.Failed = append(t.Failed, p.Failure(u, cells[i]))
		}
		for _, caution := range cells[i].Cautions {
			if caution = p.Sets[u.Set].Name + ": " + caution; !slices.Contains(t.Cautions, caution) {
				t.Cautions = append(t.Cautions, caution)
			}
		}
	}
	for i, planned := range p.Sets {
		at := slices.IndexFunc(t.Groups, func(g Group) bool { return g.Name == planned.Group })
		if at < 0 {
			at, t.Groups = len(t.Groups), append(t.Groups, Group{Name: planned.Group})
		}
		rows := planned.rows(func(method, seed int) Cell { return placed[Unit{i, method, seed}] })
		t.Groups[at].Sets = append(t.Groups[at].Sets, Set{planned.Name, planned.Measure, rows})
	}
	for i := range t.Groups {
		t.Groups[i].compare(p.Reference)
	}
	return t
}

// rows returns the methods, the baselines and what is quoted. Each seed's baseline is that of the first method to
// have one.
func (p Planned) rows(cell func(method, seed int) Cell) (rows []Row) {
	var baselines []Row
	for m, name := range p.Methods {
		row := Row{Method: name, Role: OfMethod}
		for seed := range p.Seeds {
			c := cell(m, seed)
			row.Provenance = plugins.Join(row.Provenance, c.Provenance...)
			if row.Seeds = append(row.Seeds, c.Scores); c.Failure != "" {
				row.Failed++
			}
			for _, b := range c.Baselines {
				at := find(baselines, b.Name)
				if at < 0 {
					at, baselines = len(baselines), append(baselines, Row{Method: b.Name, Role: OfBaseline})
					baselines[at].Seeds = make([]Scores, p.Seeds)
				}
				if baselines[at].Seeds[seed] == nil {
					baselines[at].Seeds[seed] = b.Scores
				}
			}
		}
		rows = append(rows, row)
	}
	rows = append(rows, baselines...)
	for _, q := range p.Quoted {
		rows = append(rows, Row{Method: q.Name, Role: OfQuoted, Seeds: slices.Repeat([]Scores{q.Scores}, p.Seeds)})
	}
	for i := range rows {
		rows[i].sumUp(p.Scale)
	}
	return rows
}

func find(rows []Row, method string) int {
	return slices.IndexFunc(rows, func(r Row) bool { return r.Method == method })
}

// sumUp scales the seeds' scores, and finds their spreads.
func (r *Row) sumUp(scale float64) {
	values := map[Figure][]float64{}
	for i, s := range r.Seeds {
		if s == nil {
			continue
		}
		r.Seeds[i] = Scores{}
		for f, v := range s {
			if f == Error || f == Interval {
				v *= score.Value(scale)
			}
			r.Seeds[i][f] = v
			values[f] = append(values[f], r.Seeds[i].Get(f))
		}
	}
	r.Figures = map[Figure]Spread{}
	for f, own := range values {
		if r.Failed == 0 {
			r.Figures[f] = spreadOf(own)
		}
	}
}

func spreadOf(values []float64) Spread {
	if floats.HasNaN(values) {
		values = []float64{math.NaN()}
	}
	slices.SortFunc(values, cmp.Compare)
	last := len(values) - 1
	median := (values[last/2] + values[(last+1)/2]) / 2
	return Spread{score.Value(median), score.Value(values[0]), score.Value(values[last])}
}
