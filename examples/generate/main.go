//go:build ignore

// Command generate writes the data of the examples. From the top of the repository:
//
//	go run examples/generate/main.go                            the static, predator–prey, seasonal and tank files
//	go run examples/generate/main.go -silverbox SNLS80mV.csv    the Silverbox split, from the published record
package main

import (
	"flag"
	"log"

	"github.com/gpx/gpx/examples/generate"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("dir", "examples", "the examples' folder")
	record := flag.String("silverbox", "", "path of SNLS80mV.csv")
	flag.Parse()
	if err := generate.Write(*dir, *record); err != nil {
		log.Fatal(err)
	}
}
