package parquet

import (
	"encoding/json"
	"strings"

	pq "github.com/parquet-go/parquet-go"
)

// A meaning is what a writer notes about a column beside the data, because Parquet has no type for it.
type meaning struct {
	zone      string // of timestamps, which Parquet stores in UTC
	local     bool   // the timestamps are the readings of a clock in no zone
	perSecond int64  // the whole numbers are durations, of so many to a second
	frequency string // the whole numbers count pandas' periods
	wide      bool   // the bytes are Polars' whole numbers of 128 bits
	unsigned  bool   // if wide
}

// perSecond has the units of time, as NumPy and pandas abbreviate them.
var perSecond = map[string]int64{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

// meaningsOf returns the meanings of columns by name. Arrow's schema goes first, since it is written afresh with each
// file, while pyarrow hands on what pandas noted even after a column has changed.
func meaningsOf(file *pq.File, frame pandasFrame) (map[string]meaning, error) {
	if text, ok := file.Lookup("ARROW:schema"); ok {
		return arrowMeanings(text, file.Root())
	}
	if text, ok := file.Lookup("org.apache.spark.sql.parquet.row.metadata"); ok {
		meanings := map[string]meaning{}
		addSparkMeanings(meanings, "", []byte(text))
		return meanings, nil
	}
	return frame.meanings(), nil
}

// addSparkMeanings finds the intervals of days down to seconds in a Spark type. They are stored as microseconds.
func addSparkMeanings(meanings map[string]meaning, path string, sparkType json.RawMessage) {
	var structType struct {
		Fields []struct {
			Name string
			Type json.RawMessage
		}
	}
	_ = json.Unmarshal(sparkType, &structType) // Other types have no fields.
	for _, f := range structType.Fields {
		units, isInterval := strings.CutPrefix(string(f.Type), `"interval `)
		if isInterval && !strings.HasPrefix(units, "year") && !strings.HasPrefix(units, "month") {
			meanings[path+f.Name] = meaning{perSecond: perSecond["us"]}
		}
		addSparkMeanings(meanings, path+f.Name+".", f.Type)
	}
}
