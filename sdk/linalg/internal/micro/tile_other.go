//go:build !amd64 && !arm64

package micro

func (t *Tile) run() { tileGo(t) }
