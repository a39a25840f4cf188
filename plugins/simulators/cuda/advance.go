package cuda

import (
	"cmp"
	"context"
	"iter"

	"github.com/gpx/gpx/plugins/simulators/cuda/internal/driver"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/rollout"
)

const (
	// windowSamples keeps a launch short enough to report progress after, and to cancel.
	windowSamples = 16 << 20
	// mostColumns is a multiple of the steps that the host stores together.
	mostColumns = 16 * rollout.BlockSteps
	// mostSteps, the unreported among them, keep a window's pieces within the height of a grid.
	mostSteps = 1<<16 - 1
	// blockSamples keep an emitted block within one message.
	blockSamples = 100_000
)

// window is the samples of one launch, on the device.
type window struct {
	pieces            []devicePiece
	position, columns int // of the reported steps
	steps             int

	samples             numbers // of the first trajectory that was asked for
	first, trajectories int
}

// windows cuts the runs into launches that report at most so many steps.
func (j *job) windows(columns int) iter.Seq[window] {
	rows := make([]int, len(j.Segments)+1) // before each segment
	for i, segment := range j.Segments {
		rows[i+1] = rows[i] + segment.Rows
	}
	return func(yield func(window) bool) {
		var w window
		for i, run := range j.Runs {
			key := sdk.Key(j.Seed).With(run.Segment).With(run.Start) // as in StepKey
			for from, to := 0, 0; from < run.Steps; from = to {
				reported := max(from, run.Skip)
				to = min(run.Steps, reported+columns-w.columns, from+mostSteps-w.steps)
				w.pieces = append(w.pieces, devicePiece{
					key: key, row: int64(rows[run.Segment] + run.Start), run: int32(i),
					from: int32(from), to: int32(to), skip: int32(run.Skip), column: int32(w.columns - reported),
				})
				w.columns, w.steps = w.columns+max(to-reported, 0), w.steps+to-from
				if w.columns < columns && w.steps < mostSteps {
					continue
				}
				if !yield(w) {
					return
				}
				w = window{position: w.position + w.columns}
			}
		}
		if w.steps > 0 {
			yield(w)
		}
	}
}

// columns returns the most steps that a window reports.
func (j *job) columns() int {
	columns := windowSamples / max(j.batchTiles*tile*j.Layout.Outputs, 1)
	if columns > rollout.BlockSteps {
		columns -= columns % rollout.BlockSteps
	}
	return max(min(columns, mostColumns, j.Reported()), 1)
}

// strides are the distances between the samples of a window.
type strides struct{ output, column, trajectory int }

// advance runs each batch through all windows, and calls use after each launch.
func (j *job) advance(ctx context.Context, apart strides, use func(window) error) error {
	kept := j.batchTiles * tile * int(j.device.alive+1)
	launch := deviceWindow{
		pieces:  driver.New[devicePiece](j.gpu, min(len(j.Runs), mostSteps)),
		resumed: driver.New[float64](j.gpu, kept), suspended: driver.New[float64](j.gpu, kept),
		samples:      driver.New[float64](j.gpu, j.Layout.Outputs*apart.output),
		outputStride: int32(apart.output), columnStride: int32(apart.column), trajectoryStride: int32(apart.trajectory),
	}
	progress := sdk.Progress{Stage: "simulating"}
	for _, run := range j.Runs {
		progress.Total += int64(run.Steps) * int64(j.Count)
	}
	for from, end := j.tiles(); from < end && j.Count > 0; from += j.batchTiles {
		to := min(from+j.batchTiles, end)
		if err := j.draw(ctx, from, to); err != nil {
			return err
		}
		launch.job = j.device
		for w := range j.windows(j.columns()) {
			j.launch(launch, w.pieces)
			launch.resumed, launch.suspended = launch.suspended, launch.resumed
			w.first = max(from*tile, j.First)
			w.trajectories = min(to*tile, j.First+j.Count) - w.first
			w.samples = launch.samples.From((w.first - from*tile) * apart.trajectory)
			if err := cmp.Or(use(w), j.gpu.Err(), ctx.Err()); err != nil {
				return err
			}
			progress.Done += int64(w.steps) * int64(w.trajectories)
			sdk.Report(ctx, progress)
		}
	}
	return nil
}

// draw makes some tiles the batch, and gives each of its trajectories a function.
func (j *job) draw(ctx context.Context, from, to int) error {
	j.device.firstTile, j.device.tiles = int32(from), int32(to-from)
	share := int(j.device.share)
	for _, p := range j.processes {
		if err := j.uploadFeatures(ctx, p, from/share, ceilDiv(to, share)-from/share); err != nil {
			return err
		}
	}
	driver.Launch(j.gpu, "draw", driver.Grid{X: to - from, Y: 1, Threads: threads}, j.device)
	return nil
}

func (j *job) launch(w deviceWindow, pieces []devicePiece) {
	name, tiles := "pathwise", j.blockTiles(len(pieces))
	if j.pimc {
		name = "pimc"
	}
	w.pieces.Write(j.gpu, pieces)
	w.blockTiles = int32(tiles)
	blocks := ceilDiv(int(j.device.tiles), tiles)
	grid := driver.Grid{X: blocks, Y: len(pieces), Threads: threads, SharedBytes: tiles * j.tileBytes()}
	driver.Launch(j.gpu, name, grid, w)
}

// blockTiles returns the number in a block that gives the busiest multiprocessor the least to do. A block's steps
// cost about one tile more than those of its tiles. Two blocks should fit, so that one works while the other waits.
func (j *job) blockTiles(pieces int) int {
	most := warps
	if j.pimc {
		most = pimcTiles
	} else if j.Wiring == nil { // The weights and features of more tiles would not stay in cache.
		most = 1
	}
	cost := func(tiles int) int {
		return ceilDiv(ceilDiv(int(j.device.tiles), tiles)*pieces, j.gpu.Multiprocessors) * (tiles + 1)
	}
	best := 1
	for tiles := 2; tiles <= most && 2*tiles*j.tileBytes() < j.gpu.SharedBytes; tiles++ {
		if cost(tiles) < cost(best) {
			best = tiles
		}
	}
	return best
}

// send emits the samples.
func (j *job) send(ctx context.Context, emit func(sdk.Block) error) error {
	columns := j.columns()
	apart := strides{output: j.batchTiles * tile * columns, column: 1, trajectory: columns}
	buffer := linalg.New(min(max(blockSamples/columns, 1), j.Count), columns)
	return j.advance(ctx, apart, func(w window) error {
		for output := 0; output < j.Layout.Outputs && w.columns > 0; output++ {
			for done := 0; done < w.trajectories; done += buffer.Rows {
				rows := buffer.RowRange(0, min(buffer.Rows, w.trajectories-done))
				w.samples.From(output*apart.output+done*columns).Read(j.gpu, rows.Data)
				if err := j.gpu.Err(); err != nil {
					return err
				}
				values := rows.Slice(0, rows.Rows, 0, w.columns)
				block := sdk.Block{Output: output, Trajectory: w.first + done, Position: w.position, Values: values}
				if err := emit(block); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
