package wire

import (
	"slices"

	"google.golang.org/protobuf/types/known/wrapperspb"
)

// chunk keeps messages well below gRPC's limit of 4 MiB, whatever the size of a request.
const chunk = 1 << 20

// pipe presents a gRPC stream of BytesValue messages as a stream of bytes.
type pipe struct {
	stream interface {
		SendMsg(m any) error
		RecvMsg(m any) error
	}
	unread []byte
}

func (p *pipe) Write(b []byte) (n int, err error) {
	for part := range slices.Chunk(b, chunk) {
		if err := p.stream.SendMsg(wrapperspb.Bytes(part)); err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}

func (p *pipe) Read(b []byte) (int, error) {
	if len(p.unread) == 0 {
		var message wrapperspb.BytesValue
		if err := p.stream.RecvMsg(&message); err != nil {
			return 0, err
		}
		p.unread = message.GetValue()
	}
	n := copy(b, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}
