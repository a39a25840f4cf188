package micro

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

func (t *Tile) run() {
	if isa.Active == isa.NEON {
		for more := true; more; more = t.next() {
			tileNEON(t)
		}
		return
	}
	for more := true; more; more = t.next() {
		tileGo(t)
	}
}

//go:noescape
func tileNEON(t *Tile)
