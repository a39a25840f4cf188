package wire

import (
	"errors"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// chunkSize keeps messages well below gRPC's limit of 4 MiB, whatever the size of a job.
const chunkSize = 1 << 20

// message is a request or a response. Either can carry a piece of a larger one of its type.
type message interface {
	proto.Message
	GetChunk() *pb.Chunk
}

// stream is what the two ends of a gRPC stream have in common.
type stream interface {
	SendMsg(m any) error
	RecvMsg(m any) error
}

// send writes a message, in chunks if it is large. It has finished with the message when it returns.
func send(s stream, m message) error {
	if proto.Size(m) <= chunkSize {
		return s.SendMsg(m)
	}
	data, err := proto.Marshal(m)
	for len(data) > 0 && err == nil {
		n := min(len(data), chunkSize)
		piece := m.ProtoReflect().New().Interface()
		chunk := &pb.Chunk{Data: data[:n], Last: n == len(data)}
		set(piece, "chunk", protoreflect.ValueOfMessage(chunk.ProtoReflect()))
		data, err = data[n:], s.SendMsg(piece)
	}
	return err
}

// receive reads the next whole message.
func receive[M message](s stream) (M, error) {
	var pieces [][]byte
	for {
		m := empty[M]()
		err := s.RecvMsg(m)
		chunk := m.GetChunk()
		switch {
		case len(pieces) > 0 && (errors.Is(err, io.EOF) || err == nil && chunk == nil):
			return m, errors.New("a message in chunks lacks its last")
		case err != nil || chunk == nil:
			return m, err
		}
		if pieces = append(pieces, chunk.GetData()); chunk.GetLast() {
			return m, proto.Unmarshal(slices.Concat(pieces...), m)
		}
	}
}

func empty[M proto.Message]() (m M) { return m.ProtoReflect().Type().New().Interface().(M) }

// holding returns a message in which one field is set.
func holding[M proto.Message](field protoreflect.Name, value proto.Message) M {
	m := empty[M]()
	set(m, field, protoreflect.ValueOfMessage(value.ProtoReflect()))
	return m
}

// set fills a field that all requests or all responses have, since generated types have no setters.
func set(m proto.Message, field protoreflect.Name, value protoreflect.Value) {
	r := m.ProtoReflect()
	r.Set(r.Descriptor().Fields().ByName(field), value)
}
