package shard

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
)

// Kind marks a file that holds a part.
const Kind = "part"

// Write stores a part, whole or not at all.
func Write(path string, job Job, s Shard, entries ...store.Entry) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return store.Encode(w, Kind, Identity{job, s}, entries...)
	})
}

// Part is an open part file, whose checksums hold. Its errors name the file.
type Part struct {
	Identity
	*store.Reader
}

func open(ctx context.Context, path string) (*Part, error) {
	file, err := store.Open(path, Kind)
	if err != nil {
		return nil, fmt.Errorf("%w; copy it again, or run its shard again", err)
	}
	p := &Part{Reader: file}
	if file.Kind != Kind {
		err = fmt.Errorf("%s is not a part; a command writes one when given --shard", path)
	} else if err = p.read(ctx); err != nil {
		err = fmt.Errorf("%w; copy it again, or run its shard again", err)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return p, nil
}

func (p *Part) read(ctx context.Context) (err error) {
	if p.Identity, err = store.Decode[Identity](p.Reader); err != nil {
		return err
	}
	if !p.Shard.valid() {
		return p.Damaged(fmt.Errorf("it claims to be shard %s", p.Shard))
	}
	return p.Verify(ctx)
}

// Check reports why the file at path is not the whole of this shard of this job, or nil if it is.
func Check(ctx context.Context, path string, job Job, s Shard) error {
	p, err := open(ctx, path)
	if err != nil {
		return err
	}
	defer p.Close()
	if names := p.differences(Identity{job, s}); len(names) > 0 {
		return fmt.Errorf("%s belongs to another job: it differs in %s", path, strings.Join(names, ", "))
	}
	if p.Shard != s {
		return fmt.Errorf("%s holds shard %s, not %s", path, p.Shard, s)
	}
	return nil
}
