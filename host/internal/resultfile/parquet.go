package resultfile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	pq "github.com/parquet-go/parquet-go"
)

// groupValues is about the most that are held before they are written.
const groupValues = 1 << 20

// parquetFile takes the types of its columns from the first row of values.
type parquetFile struct {
	to     io.Writer
	names  []string
	types  []pq.Node
	named  bool
	row    pq.Row
	writer *pq.GenericWriter[pq.Row]
	err    error
}

func (p *parquetFile) add(of pq.Node, v pq.Value) {
	column, defined := len(p.row), 1
	if p.writer == nil {
		p.types = append(p.types, of)
	}
	if v.IsNull() {
		defined = 0
	} else if p.types[column].Type().Kind() != v.Kind() {
		mixed := fmt.Errorf("column %q mixes kinds of value, which Parquet cannot; write CSV", p.names[column])
		p.err = cmp.Or(p.err, mixed)
	}
	p.row = append(p.row, v.Level(0, defined, column))
}

var (
	textType   = pq.String()
	momentType = pq.TimestampAdjusted(pq.Microsecond, false)
	wholeType  = pq.Int(64)
	numberType = pq.Leaf(pq.DoubleType)
)

func (p *parquetFile) Text(s string) {
	if !p.named {
		p.names = append(p.names, s)
		return
	}
	p.add(textType, pq.ByteArrayValue([]byte(s)))
}

func (p *parquetFile) Time(label string) {
	if t, ok := wallClock(label); ok {
		p.add(momentType, pq.Int64Value(t.UnixMicro()))
	} else if v, err := strconv.ParseFloat(label, 64); err == nil {
		p.Float(v)
	} else {
		p.Text(label)
	}
}

func (p *parquetFile) Int(n int) {
	if p.writer != nil && p.types[len(p.row)] == numberType { // It began with a gap.
		p.Float(float64(n))
		return
	}
	p.add(wholeType, pq.Int64Value(int64(n)))
}

func (p *parquetFile) Float(v float64) {
	if math.IsNaN(v) {
		p.add(numberType, pq.NullValue())
	} else {
		p.add(numberType, pq.DoubleValue(v))
	}
}

func (p *parquetFile) EndRow() {
	if !p.named {
		p.named = true
		return
	}
	if p.writer == nil {
		p.begin()
	}
	if p.err == nil {
		_, p.err = p.writer.WriteRows([]pq.Row{p.row})
	}
	p.row = p.row[:0]
}

func (p *parquetFile) begin() {
	all := inOrder{Group: pq.Group{}, places: map[string]int{}}
	for j, name := range p.names {
		if _, taken := all.places[name]; taken {
			p.err = fmt.Errorf("two columns are called %q, which Parquet does not allow; rename one", name)
		}
		if all.Group[name], all.places[name] = pq.Optional(numberType), j; j < len(p.types) {
			all.Group[name] = pq.Optional(p.types[j])
		}
	}
	rows := pq.MaxRowsPerRowGroup(int64(groupValues/len(p.names) + 1))
	buffer := pq.PageBufferSize(min(pq.DefaultPageBufferSize, 8*groupValues/len(p.names)+8))
	p.writer = pq.NewGenericWriter[pq.Row](p.to, pq.NewSchema("result", all), pq.Compression(&pq.Snappy), rows, buffer)
}

func (p *parquetFile) Flush() error {
	if p.writer == nil {
		p.begin()
	}
	if p.err != nil {
		return p.err
	}
	return p.writer.Close()
}

// inOrder keeps the order of the columns, which a group would sort by name.
type inOrder struct {
	pq.Group
	places map[string]int
}

func (g inOrder) Fields() []pq.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b pq.Field) int { return g.places[a.Name()] - g.places[b.Name()] })
	return fields
}
