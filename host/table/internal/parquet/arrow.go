package parquet

import (
	"encoding/base64"
	"encoding/json"

	flatbuffers "github.com/google/flatbuffers/go"
	pq "github.com/parquet-go/parquet-go"
)

// A slot is the place of a field in a table of Arrow's Message.fbs or Schema.fbs. A union takes two: kind and value.
type slot flatbuffers.VOffsetT

const (
	messageHeader slot = 2
	schemaFields  slot = 1
	fieldName     slot = 0
	fieldTypeKind slot = 2
	fieldType     slot = 3
	fieldChildren slot = 5
	fieldMetadata slot = 6
	timestampZone slot = 1
	durationUnit  slot = 0
	intBits       slot = 0
	intSigned     slot = 1
	pairKey       slot = 0
	pairValue     slot = 1
)

// Kinds in the union Type.
const (
	arrowInt       = 2
	arrowTimestamp = 10
	arrowDuration  = 18
)

// arrowUnits is the enum TimeUnit. A duration's default is milliseconds.
var arrowUnits = []string{"s", "ms", "us", "ns"}

// arrowMeanings reads an Arrow IPC message in base64, whose header is a schema. It panics if that is damaged.
func arrowMeanings(text string, root *pq.Column) (map[string]meaning, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	if flatbuffers.GetInt32(data) == -1 { // Early writers leave out this mark before the length.
		data = data[4:]
	}
	data = data[4:]
	message := flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
	meanings := map[string]meaning{}
	addArrowMeanings(meanings, root, message.table(messageHeader).tables(schemaFields))
	return meanings, nil
}

func addArrowMeanings(meanings map[string]meaning, parent *pq.Column, fields []flatTable) {
	byName := map[string]flatTable{}
	for _, field := range fields {
		byName[field.text(fieldName)] = field
	}
	for _, c := range parent.Columns() {
		switch field, ok := byName[c.Name()]; {
		case !ok:
		case c.Leaf():
			meanings[nameOf(c)] = arrowMeaning(field)
		default:
			addArrowMeanings(meanings, c, field.tables(fieldChildren))
		}
	}
}

// arrowMeaning serves for a dictionary too, since its field has the type of its values.
func arrowMeaning(field flatTable) meaning {
	switch field.GetByteSlot(fieldTypeKind.offset(), 0) {
	case arrowInt:
		if whole := field.table(fieldType); whole.GetInt32Slot(intBits.offset(), 0) == 128 {
			return meaning{wide: true, unsigned: !whole.GetBoolSlot(intSigned.offset(), false)}
		}
	case arrowTimestamp:
		zone := field.table(fieldType).text(timestampZone)
		return meaning{zone: zone, local: zone == ""}
	case arrowDuration:
		duration := field.table(fieldType)
		return meaning{perSecond: perSecond[arrowUnits[duration.GetInt16Slot(durationUnit.offset(), 1)]]}
	}
	metadata := map[string]string{}
	for _, pair := range field.tables(fieldMetadata) {
		metadata[pair.text(pairKey)] = pair.text(pairValue)
	}
	if metadata["ARROW:extension:name"] != "pandas.period" {
		return meaning{}
	}
	period := struct{ Freq string }{"?"}
	_ = json.Unmarshal([]byte(metadata["ARROW:extension:metadata"]), &period) // An unknown frequency is refused.
	return meaning{frequency: period.Freq}
}

// offset is the slot's place in a table's index, which starts with two sizes.
func (s slot) offset() flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*s) }

// A flatTable reads a FlatBuffers table by slots. Arrow's generated readers are internal to its large Go library.
type flatTable struct{ flatbuffers.Table }

// find returns where a field lies within the table, or 0 if it is absent.
func (t flatTable) find(s slot) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(s.offset()))
}

func (t flatTable) follow(at flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t flatTable) table(s slot) flatTable { return t.follow(t.Pos + t.find(s)) }

func (t flatTable) text(s slot) string {
	if at := t.find(s); at != 0 {
		return t.String(t.Pos + at)
	}
	return ""
}

func (t flatTable) tables(s slot) (all []flatTable) {
	at := t.find(s)
	if at == 0 {
		return nil
	}
	for i := range t.VectorLen(at) {
		all = append(all, t.follow(t.Vector(at)+flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)))
	}
	return all
}
