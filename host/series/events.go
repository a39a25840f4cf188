package series

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpx/gpx/host/table"
)

// Event is something of the user's that may have an effect as a holiday does, such as a sale or a works outing.
type Event struct {
	Name  string
	Dates []time.Time // each stands for its day, on its own wall clock
}

// ReadEvents reads a file with a date and a name on each row. Rows with one name are one event.
// The date order is as in [table.Options], and may be empty.
func ReadEvents(ctx context.Context, path, dateOrder string) ([]Event, error) {
	file, err := table.Describe(ctx, path, table.Request{Options: table.Options{Time: []string{table.NoTime}}})
	if err != nil {
		return nil, err
	}
	dates, err := eventColumn(file, "date", "date", "ds")
	if err != nil {
		return nil, err
	}
	names, err := eventColumn(file, "text", "name", "event", "holiday")
	if err != nil {
		return nil, err
	}
	// A first row whose date is mistyped would pass for a line of units.
	if first := file.Columns[dates].Unit; first != "" && file.Columns[names].Unit != "" {
		return nil, fmt.Errorf("%s: %q, in the first row, is not a date; correct it", file.Source, first)
	}
	options := table.Options{Time: []string{strconv.Itoa(dates + 1)}, DateOrder: dateOrder}
	rows, err := table.ReadDated(ctx, path, strconv.Itoa(names+1), table.Request{Options: options})
	if err != nil {
		return nil, err
	}
	var events []Event
	places := map[string]int{}
	for _, row := range rows {
		if _, known := places[row.Label]; !known {
			places[row.Label], events = len(events), append(events, Event{Name: row.Label})
		}
		event := &events[places[row.Label]]
		event.Dates = append(event.Dates, row.Date)
	}
	for _, event := range events {
		slices.SortFunc(event.Dates, time.Time.Compare)
	}
	return events, nil
}

// eventColumn returns the index of the column that has one of the names, or else of the only one of a kind.
func eventColumn(file *table.Description, kind string, names ...string) (int, error) {
	var found []int
	for j, c := range file.Columns {
		if slices.Contains(names, strings.ToLower(c.Name)) {
			return j, nil
		}
		if c.Kind == kind {
			found = append(found, j)
		}
	}
	if len(found) != 1 {
		return 0, fmt.Errorf("%s: no column is plainly the %s of an event; give a row for each day, "+
			"with the columns \"date\" and \"name\"", file.Source, names[0])
	}
	return found[0], nil
}
