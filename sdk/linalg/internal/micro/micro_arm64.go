package micro

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

func (t *Tile) run() {
	if isa.Active == isa.NEON {
		tileNEON(t)
		return
	}
	tileGo(t)
}

//go:noescape
func tileNEON(t *Tile)
