package table_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gpx/gpx/host/table"
)

// The file has a title, semicolons, decimal commas and dates with the day first. It skips 1 March.
func ExampleRead() {
	t, err := table.Read(context.Background(), []string{"testdata/tank.csv"}, table.Request{Columns: []string{"level"}})
	if err != nil {
		log.Fatal(err)
	}
	level := t.Columns[0]
	for i, v := range level.Values {
		fmt.Println(t.Time.Label(i), v, level.Unit)
	}
	for _, note := range t.Notes {
		fmt.Println(note)
	}
	// Output:
	// 2024-02-28 1.25 m
	// 2024-02-29 1.5 m
	// 2024-03-01 NaN m
	// 2024-03-02 1.75 m
	// the time is taken from column "when"; --time names another, or none
	// the times skip 1 of 4 samples, which are gaps
}

func ExampleWriter() {
	w := table.NewWriter(os.Stdout)
	w.Text("=level")
	w.Float(1.25)
	w.EndRow()
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output: '=level,1.25
}
