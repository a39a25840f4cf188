package benchmark

// Plan is all that a table needs of a suite, besides its cells.
type Plan struct {
	Suite     string // the file's name
	Reference string // empty for the first method
	FirstSeed uint64
	Sets      []Planned
}

// Planned is a data set in a plan.
type Planned struct {
	Name, Group string
	Measure     string  // of its error
	Scale       float64 // of the table's errors and interval scores
	Seeds       int
	Methods     []string
	Quoted      []Baseline
}

// Unit is the place of a cell: a data set, one of its methods, and a seed counted from the first.
type Unit struct{ Set, Method, Seed int }

// Units lists the cells seed by seed, so that shards get like work, and methods that share a fit are neighbours.
func (p Plan) Units() (units []Unit) {
	for seed := range MaxSeeds {
		for i, set := range p.Sets {
			for m := 0; m < len(set.Methods) && seed < set.Seeds; m++ {
				units = append(units, Unit{i, m, seed})
			}
		}
	}
	return units
}
