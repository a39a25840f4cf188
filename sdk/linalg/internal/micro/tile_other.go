//go:build !amd64 && !arm64

package micro

func (t *Tile) run() {
	for more := true; more; more = t.next() {
		tileGo(t)
	}
}
