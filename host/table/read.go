package table

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Read reads the requested columns of comma-separated files with a header.
func Read(_ context.Context, paths []string, req Request) (*Table, error) {
	from, to, err := parseRows(req.Rows)
	if err != nil {
		return nil, err
	}
	wanted := slices.Concat(req.Columns, req.Optional)
	t := &Table{Source: strings.Join(paths, ", "), Columns: make([]Column, len(wanted))}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(data), "\ufeff"))).ReadAll()
		if err != nil || len(rows) <= from+1 {
			return nil, fmt.Errorf("%s: no data rows: %w", path, err)
		}
		names := rows[0]
		rows = rows[1:][from:min(to, len(rows)-1)]
		for k, name := range wanted {
			j := slices.IndexFunc(names, func(s string) bool { return strings.EqualFold(unguard(s), name) })
			if n, ok := columnNumber(name); j < 0 && ok && n >= 1 && n <= len(names) {
				j = n - 1
			}
			c := &t.Columns[k]
			c.Name = name
			if j >= 0 {
				c.Name, c.Present = unguard(names[j]), true
			} else if k < len(req.Columns) {
				return nil, &UnknownColumnError{Source: path, Name: name, Available: names}
			}
			for _, row := range rows {
				v := math.NaN()
				if j >= 0 && row[j] != "" {
					if v, err = strconv.ParseFloat(row[j], 64); err != nil {
						return nil, err
					}
				}
				c.Values = append(c.Values, v)
			}
		}
		t.Experiments = append(t.Experiments, Experiment{path, t.Len(), t.Len() + len(rows)})
		for i := range rows {
			t.Row = append(t.Row, from+i)
		}
	}
	return t, nil
}

func columnNumber(name string) (int, bool) {
	n, err := strconv.Atoi(name)
	return n, err == nil
}
