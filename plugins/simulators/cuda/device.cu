// The code that runs on the GPU. go generate compiles it to the PTX beside it, and abi.go mirrors its structs.
//
// Eight trajectories make a tile, and a tile's vector holds each row's eight values side by side. A warp multiplies
// a strip of 16 rows of a matrix by such a vector on the tensor cores, which gives each of its threads a Quad.
// No trajectory's arithmetic depends on those beside it, or on how many tiles a block has.

constexpr int TILE = 8, STRIP = 16, WARPS = 8, THREADS = 32 * WARPS;
constexpr int PIMC_TILES = 5; // in a block at most, for the registers that their sums take
constexpr int CORE = 1 << 12, BINS = 1280; // of package tally

using Key = unsigned long long;
using Count = unsigned long long;

// Term is a kernel f(t). For a radial one t = Σ metric·(x − z)², and otherwise t = Σ metric·x·z.
struct Term {
    const double2 *forms;  // inducing × width; times [x; 1] they give t, but for a radial kernel's Σ metric·x²
    const double2 *pieces; // of f; null where f(t) = t
    const double *metric;
    int radial;
    int bits; // of t's mantissa, which with its exponent number its piece
    int last; // factor of its product
};

// Process is the Gaussian process of an output or a curve.
struct Process {
    const Term *terms;
    const double2 *root, *whiten, *unwhiten; // of S, L⁻¹ and L⁻ᵀ
    const double *mean;
    const double *inducing; // as the points of tiles
    const int2 *bases;      // for each strip of features, the first strip of its forms and its degree
    const double *features; // for each set, the amplitudes and then the forms
    double *weights;        // for each tile, w and then θ·amplitudes; for PIMC, v
    Key key;
    double jitter_sd;
    int strips, feature_strips, set_size;
};

// Job is a batch of tiles of one simulation.
struct Job {
    const Process *processes;
    const int2 *regressors; // column and lag
    const double *data;     // the segments, end to end
    const double *bounds, *noise_sd;
    const double *m, *p, *b, *gain, *starts; // of a wiring; m is padded to strips
    const double2 *spread;                   // transposed
    double *own_m, *scratch;                 // for each tile
    Key wiring_key;
    double ceiling;
    int first_tile, tiles, share, pimc, noisy;
    int process_count, terms, regressor_count, inputs, outputs, states;
    int dim, width; // of a point, and of [x; 1] when padded
    int depth;      // steps in the ring of a lag model; a power of 2
    int m_strips, spread_width, scratch_rows;
    // The first row of each part of a tile's shared memory. Before them comes what it keeps between steps: the ring,
    // or v = [x; z; 1], whose length is thus the row of alive.
    int alive, points, norms, sums, values, block, rows;
};

// Piece is some steps of one run. A launch takes its pieces side by side.
struct Piece {
    Key key;
    long long row; // of the run's start, in the data
    int run, from, to, skip;
    int column; // in the samples, of the run's step 0
};

// Window is the work of one launch.
struct Window {
    Job job;
    const Piece *pieces;
    const double *resumed; // what the tiles kept, if the first piece goes on with a run
    double *suspended;     // the same after the last piece
    double *samples;
    int block_tiles, output_stride, column_stride, trajectory_stride;
};

#define KERNEL(name, blocks) extern "C" __global__ void __launch_bounds__(THREADS, blocks) name
#define INLINE static __device__ __forceinline__

// Keys are those of package sdk.
INLINE Key mixed(Key k) {
    k += 0x9e3779b97f4a7c15;
    k = (k ^ k >> 30) * 0xbf58476d1ce4e5b9;
    k = (k ^ k >> 27) * 0x94d049bb133111eb;
    return k ^ k >> 31;
}
INLINE Key with(Key k, long long index) { return mixed(k) + Key(index) * 0xd1b54a32d192ed03; }
static __device__ __noinline__ double normal(Key k) { return normcdfinv((double(mixed(k) >> 12) + 0.5) * 0x1p-52); }
INLINE double observation_noise(Key step, int trajectory, int output) {
    return normal(with(with(with(step, -1), trajectory), output));
}

INLINE int lane() { return threadIdx.x % 32; }
INLINE int warp() { return threadIdx.x / 32; }

// cell places a value in a tile's vector. The exchange spreads four rows over all banks of shared memory.
INLINE int cell(int row, int trajectory) { return row * TILE + (trajectory ^ (row & 2) << 1); }

// Quad is rows lane/4 and lane/4 + 8 of a strip, each for trajectories 2·(lane%4) and the next.
struct Quad {
    double v[4];
};

INLINE int quad_cell(int strip) { return strip * STRIP * TILE + cell(lane() / 4, lane() % 4 * 2); }

INLINE Quad load(const double *vector, int strip) {
    const double2 *at = (const double2 *)(vector + quad_cell(strip));
    double2 upper = at[0], lower = at[32];
    return {{upper.x, upper.y, lower.x, lower.y}};
}

INLINE void store(double *vector, int strip, Quad q) {
    double2 *at = (double2 *)(vector + quad_cell(strip));
    at[0] = {q.v[0], q.v[1]};
    at[32] = {q.v[2], q.v[3]};
}

// mma adds the product of 16 × 4 and 4 × 8 values, of which each thread has two and one.
#ifdef __CUDA_ARCH__
INLINE void mma(double (&c)[4], double2 a, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a.x), "d"(a.y), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a.x), "d"(a.y), "d"(b));
#endif
}
#endif

// times adds to q one strip of a packed matrix of some width, times a tile's vector.
INLINE Quad times(Quad q, const double2 *matrix, int width, int strip, const double *vector) {
    const double2 *a = matrix + strip * width * 8 + lane();
    const double *b = vector + cell(lane() % 4, lane() / 4);
#pragma unroll 3
    for (int k = 0; k < width * 8; k += 32) mma(q.v, __ldg(a + k), b[k]);
    return q;
}

// deposit adds to a row of eight sums the Quad's, over the rows of its strip.
INLINE void deposit(double *sums, Quad q) {
    double even = q.v[0] + q.v[2], odd = q.v[1] + q.v[3];
    bool takes_odd = lane() & 4;
    double sum = (takes_odd ? odd : even) + __shfl_xor_sync(~0u, takes_odd ? even : odd, 4);
    sum += __shfl_xor_sync(~0u, sum, 8);
    sum += __shfl_xor_sync(~0u, sum, 16);
    if (lane() < TILE) sums[lane() % 4 * 2 + takes_odd] += sum;
}

INLINE Quad operator*(Quad a, Quad b) { return {{a.v[0] * b.v[0], a.v[1] * b.v[1], a.v[2] * b.v[2], a.v[3] * b.v[3]}}; }
INLINE Quad operator+(Quad a, Quad b) { return {{a.v[0] + b.v[0], a.v[1] + b.v[1], a.v[2] + b.v[2], a.v[3] + b.v[3]}}; }

// profile reads f(t) from its quintic pieces, as profile.go lays them out.
INLINE double profile(const Term &term, double t) {
    long long bits = __double_as_longlong(t);
    int high = bits >> 32, count = 128 << term.bits;
    int number = min(max(((high & 0x7fffffff) >> (20 - term.bits)) - ((1023 - 64) << term.bits), 0), count - 1);
    const double2 *c = term.pieces + 3 * (number + (high < 0 && !term.radial ? count : 0));
    double u = __longlong_as_double(bits << term.bits & 0xfffffffffffff | 0x3ff0000000000000) - 1.5;
    double2 low = __ldg(c), middle = __ldg(c + 1), top = __ldg(c + 2);
    return low.x + u * (low.y + u * (middle.x + u * (middle.y + u * (top.x + u * top.y))));
}

// covariances returns k(z, x) for a strip of inducing inputs z. norms has a row of Σ metric·x² for each term.
INLINE Quad covariances(const Job &job, const Process &p, int strip, const double *points, const double *norms) {
    Quad sum = {}, product = {{1, 1, 1, 1}};
    for (int i = 0; i < job.terms; i++) {
        const Term term = p.terms[i];
        double2 norm = term.radial ? ((const double2 *)norms)[i * TILE / 2 + lane() % 4] : double2{0, 0};
        Quad t = times({{norm.x, norm.y, norm.x, norm.y}}, term.forms, job.width, strip, points);
        if (term.pieces)
            for (double &v : t.v) v = profile(term, v);
        product = product * t;
        if (term.last) sum = sum + product, product = {{1, 1, 1, 1}};
    }
    return sum;
}

// variance returns k(x, x), given the first of a trajectory's norms.
INLINE double variance(const Job &job, const Process &p, const double *norms) {
    double sum = 0, product = 1;
    for (int i = 0; i < job.terms; i++) {
        const Term term = p.terms[i];
        double t = term.radial ? 0 : norms[i * TILE];
        product *= term.pieces ? profile(term, t) : t;
        if (term.last) sum += product, product = 1;
    }
    return sum;
}

INLINE const double *feature_set(const Job &job, const Process &p, int tile) {
    return p.features + size_t((job.first_tile + tile) / job.share - job.first_tile / job.share) * p.set_size;
}

// cos_pi is within 1e-12 of cos πx. It is Taylor's series about the nearest whole number, since CUDA's own reads a table.
INLINE double cos_pi(double x) {
    double shifted = x + 0x1.8p52, r = x - (shifted - 0x1.8p52), coefficient[9] = {1}, sum = 0;
    for (int k = 1; k < 9; k++) coefficient[k] = coefficient[k - 1] * -M_PI * M_PI / (2 * k * (2 * k - 1));
    for (int k = 8; k >= 0; k--) sum = sum * (r * r) + coefficient[k];
    return __longlong_as_double(__double_as_longlong(sum) ^ Key(__double_as_longlong(shifted)) << 63);
}

// features returns a strip of random features, without their amplitudes. A cosine's phase is in half turns.
INLINE Quad features(const Job &job, const Process &p, const double *set, int strip, const double *points) {
    const double2 *forms = (const double2 *)(set + p.feature_strips * STRIP);
    int2 basis = p.bases[strip];
    Quad q = times({}, forms, job.width, basis.x, points);
    if (basis.y == 0)
        for (double &v : q.v) v = cos_pi(v);
    for (int k = 1; k < basis.y; k++) q = q * times({}, forms, job.width, basis.x + k, points);
    return q;
}

INLINE double *weights_of(const Process &p, int tile) {
    return p.weights + size_t(tile) * (p.strips + p.feature_strips) * STRIP * TILE;
}

// draw_normals fills some rows of this block's tile. scales, if there are any, multiply the rows.
INLINE void draw_normals(const Job &job, double *vector, int rows, Key key, const double *scales = nullptr) {
    int trajectory = threadIdx.x % TILE;
    key = with(key, (job.first_tile + blockIdx.x) * TILE + trajectory);
    for (int row = threadIdx.x / TILE; row < rows; row += THREADS / TILE)
        vector[cell(row, trajectory)] = normal(with(key, row)) * (scales ? scales[row] : 1);
}

// draw_prior sets a vector to −g(Z) − √jitter·ε, given the weights of g. Eight inducing inputs stand for a tile.
INLINE void draw_prior(const Job &job, const Process &p, double *vector, const double *theta) {
    Key key = with(p.key, 3);
    const double *set = feature_set(job, p, blockIdx.x);
    for (int first = warp() * TILE; first < p.strips * STRIP; first += WARPS * TILE) {
        double sums[2][TILE] = {};
        for (int strip = 0; strip < p.feature_strips; strip++) {
            Quad phi = features(job, p, set, strip, p.inducing + first * job.width);
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < TILE; j++)
                    sums[i % 2][j] += phi.v[i] * theta[cell(strip * STRIP + lane() / 4 + i / 2 * 8, j)];
        }
        for (int i = 0; i < 2; i++) {
            int row = first + lane() % 4 * 2 + i, trajectory = lane() / 4;
            double own = 0;
            for (int j = 0; j < TILE; j++) {
                for (int apart = 4; apart < 32; apart *= 2) sums[i][j] += __shfl_xor_sync(~0u, sums[i][j], apart);
                if (j == trajectory) own = sums[i][j];
            }
            Key draw = with(with(key, (job.first_tile + blockIdx.x) * TILE + trajectory), row);
            vector[cell(row, trajectory)] = -own - p.jitter_sd * normal(draw);
        }
    }
}

// alike returns a strip of a plain vector, for every trajectory.
INLINE Quad alike(const double *vector, int strip) {
    double upper = vector[strip * STRIP + lane() / 4], lower = vector[strip * STRIP + lane() / 4 + 8];
    return {{upper, upper, lower, lower}};
}

// draw gives a tile its functions, with w = L⁻ᵀ(v − L⁻¹(g(Z) + √jitter·ε)), and its own M.
KERNEL(draw, 2)(const __grid_constant__ Job job) {
    double *normals = job.scratch + size_t(blockIdx.x) * job.scratch_rows * TILE;
    for (int i = 0; i < job.process_count; i++) {
        const Process p = job.processes[i];
        int rows = p.strips * STRIP;
        double *w = weights_of(p, blockIdx.x), *theta = w + rows * TILE, *v = job.pimc ? w : normals + rows * TILE;
        draw_normals(job, normals, rows, with(p.key, 0));
        draw_normals(job, theta, p.feature_strips * STRIP, with(p.key, 2), feature_set(job, p, blockIdx.x));
        __syncthreads();
        if (!job.pimc) draw_prior(job, p, w, theta);
        __syncthreads();
        for (int strip = warp(); strip < p.strips; strip += WARPS) {
            Quad q = times(alike(p.mean, strip), p.root, rows, strip, normals);
            store(v, strip, job.pimc ? q : times(q, p.whiten, rows, strip, w));
        }
        __syncthreads();
        for (int strip = warp(); strip < p.strips && !job.pimc; strip += WARPS)
            store(w, strip, times({}, p.unwhiten, rows, strip, v));
        __syncthreads();
    }
    draw_normals(job, normals, job.spread_width, job.wiring_key);
    __syncthreads();
    double *m = job.own_m + size_t(blockIdx.x) * job.m_strips * STRIP * TILE;
    for (int strip = warp(); strip < job.m_strips; strip += WARPS)
        store(m, strip, times(alike(job.m, strip), job.spread, job.spread_width, strip, normals));
}

// Trajectory is a thread's view of the tile that its warp looks after. Four threads share each trajectory's rows.
struct Trajectory {
    const Job &job;
    const Piece &piece;
    double *memory; // the tile's
    int tile, place = lane() % TILE, part = lane() / TILE;

    __device__ int index() const { return (job.first_tile + tile) * TILE + place; }
    __device__ double &at(int row) const { return memory[row * TILE + place]; }
    __device__ double &point(int process, int d) const {
        return memory[(job.points + (job.states ? process * job.width : 0)) * TILE + cell(d, place)];
    }
    __device__ int fed(int step, int output) const { return (step & (job.depth - 1)) * job.outputs + output; }

    // start begins a run, or goes on with one.
    __device__ void start(const double *resumed) const {
        for (int row = part; row < job.rows; row += 4) at(row) = 0;
        __syncwarp();
        for (int i = part; i < job.process_count; i += 4) point(i, job.dim) = 1;
        for (int row = part; row <= job.alive; row += 4) {
            if (piece.from > 0) at(row) = resumed[(size_t(tile) * (job.alive + 1) + row) * TILE + place];
            else at(row) = row < job.states ? job.starts[piece.run * job.states + row] : 1;
        }
        __syncwarp();
    }

    __device__ void suspend(double *suspended) const {
        for (int row = part; row <= job.alive; row += 4)
            suspended[(size_t(tile) * (job.alive + 1) + row) * TILE + place] = at(row);
    }

    // locate sets the points of a step, and their norms.
    __device__ void locate(int step) const {
        for (int j = part; j < job.regressor_count; j += 4) {
            int column = job.regressors[j].x, lag = job.regressors[j].y;
            double z = column >= job.inputs && lag <= step
                           ? at(fed(step - lag, column - job.inputs))
                           : job.data[(piece.row + step - lag) * (job.inputs + job.outputs) + column];
            (job.states ? at(job.states + j) : point(0, j)) = z;
        }
        __syncwarp();
        for (int k = part; job.states && k < job.process_count; k += 4) {
            double sum = 0;
            for (int j = 0; j < job.alive; j++) sum += job.p[k * job.alive + j] * at(j);
            point(k, 0) = sum;
        }
        __syncwarp();
        for (int i = 0; i < job.process_count; i++)
            for (int term = part; term < job.terms; term += 4) {
                const double *metric = job.processes[i].terms[term].metric;
                double sum = 0;
                for (int d = 0; d < job.dim; d++) sum += metric[d] * point(i, d) * point(i, d);
                at(job.norms + i * job.terms + term) = sum;
            }
    }

    // gather adds up and clears the sums that the warps have left in some rows.
    __device__ double gather(int first) const {
        double sum = 0;
        for (int row = first; row < first + WARPS; row++) sum += at(row), at(row) = 0;
        return sum;
    }

    // settle finishes a step, feeds it back, and writes any samples.
    template <bool pimc> __device__ void settle(int step, const Window &window) const {
        Key key = with(piece.key, step);
        for (int i = part; i < job.process_count; i += 4) {
            double value = gather(job.sums + i * WARPS);
            if (pimc) {
                double explained = gather(job.sums + (job.process_count + i) * WARPS);
                double left = variance(job, job.processes[i], &at(job.norms + i * job.terms)) - explained;
                value += sqrt(fmax(left, 0.0)) * normal(with(with(key, index()), i));
            }
            at(job.values + i) = value;
        }
        __syncwarp();
        int y = job.states ? advance_state() : job.values;
        bool alive = at(job.alive) != 0;
        for (int i = 0; i < job.states; i++) alive = alive && fabs(at(y - job.states + i)) <= job.ceiling;
        for (int o = 0; o < job.outputs; o++) alive = alive && fabs(at(y + o)) <= job.bounds[o];
        __syncwarp();
        at(job.alive) = alive;
        for (int i = part; i < job.states; i += 4) at(i) = at(y - job.states + i);
        for (int o = 0; o < job.outputs; o++) {
            double noise = job.noisy ? job.noise_sd[o] * observation_noise(key, index(), o) : 0;
            for (int i = part; job.noisy && i < job.states; i += 4) at(i) += job.gain[i * job.outputs + o] * noise;
            if (part == 0 && !job.states) at(fed(step, o)) = at(y + o) + noise;
            if (part == 0 && step >= piece.skip)
                window.samples[size_t(o) * window.output_stride + (piece.column + step) * window.column_stride +
                               (tile * TILE + place) * window.trajectory_stride] = alive ? at(y + o) : INFINITY;
        }
        __syncwarp();
    }

    // advance_state puts [x⁺; y] = M·v + B·w after the curves' values, and returns the row of y.
    __device__ int advance_state() const {
        const double *m = job.own_m + size_t(tile) * job.m_strips * STRIP * TILE;
        int next = job.values + job.process_count;
        for (int i = part; i < job.states + job.outputs; i += 4) {
            double sum = 0;
            for (int j = 0; j < job.alive; j++) sum += m[cell(i * job.alive + j, place)] * at(j);
            for (int k = 0; k < job.process_count; k++) sum += job.b[i * job.process_count + k] * at(job.values + k);
            at(next + i) = sum;
        }
        __syncwarp();
        return next + job.states;
    }
};

// Block is the tiles whose Gaussian processes all the warps of a block evaluate together.
struct Block {
    const Job &job;
    double *memory;
    int first, tiles;

    __device__ double *row(int tile, int number) const { return memory + (tile * job.rows + number) * TILE; }
    __device__ double *points(int tile, int i) const { return row(tile, job.points + (job.states ? i * job.width : 0)); }
    __device__ double *sums(int tile, int i) const { return row(tile, job.sums + i * WARPS + warp()); }
    __device__ Quad kernel(const Process &p, int i, int tile, int strip) const {
        return covariances(job, p, strip, points(tile, i), row(tile, job.norms + i * job.terms));
    }

    // pathwise sums k(x, Z)·w + g(x). The strips of all processes go round the warps.
    __device__ void pathwise() const {
        for (int i = 0, strip = warp(); i < job.process_count; i++) {
            const Process &p = job.processes[i];
            int strips = p.strips + p.feature_strips;
            for (int tile = 0; tile < tiles && strip < strips; tile++) {
                const double *weights = weights_of(p, first + tile), *set = feature_set(job, p, first + tile);
                Quad sum = {};
                for (int s = strip; s < strips; s += WARPS) {
                    Quad w = load(weights, s);
                    sum = sum + w * (s < p.strips ? kernel(p, i, tile, s)
                                                  : features(job, p, set, s - p.strips, points(tile, i)));
                }
                deposit(sums(tile, i), sum);
            }
            strip = (strip - strips) & (WARPS - 1);
        }
    }

    // pimc sums aᵀv and aᵀa, with a = L⁻¹k(Z, x).
    __device__ void pimc() const {
        for (int i = 0; i < job.process_count; i++) {
            const Process &p = job.processes[i];
            if (i > 0) __syncthreads();
            for (int strip = 0, tile = warp(); strip < p.strips; tile += WARPS) {
                while (tile >= tiles) tile -= tiles, strip++;
                if (strip < p.strips) store(row(tile, job.block), strip, kernel(p, i, tile, strip));
            }
            __syncthreads();
            // L⁻¹ is triangular, so the warps take its strips to and fro, the longest first.
            for (int n = 0; n < p.strips; n++)
                if ((n & WARPS ? ~n : n) % unsigned(WARPS) == warp()) whiten(p, i, p.strips - 1 - n);
        }
    }

    // whiten reads a strip of L⁻¹ once for all tiles.
    __device__ void whiten(const Process &p, int i, int strip) const {
        const double2 *inverse = p.whiten + strip * p.strips * STRIP * 8 + lane();
        const double *k = row(0, job.block) + cell(lane() % 4, lane() / 4);
        Quad a[PIMC_TILES] = {};
        for (int at = 0; at < (strip + 1) * STRIP * 8; at += STRIP * 8) {
            double2 part[4];
            for (int j = 0; j < 4; j++) part[j] = __ldg(inverse + at + 32 * j);
#pragma unroll
            for (int tile = 0; tile < PIMC_TILES; tile++)
                if (tile < tiles)
                    for (int j = 0; j < 4; j++) mma(a[tile].v, part[j], k[tile * job.rows * TILE + at + 32 * j]);
        }
#pragma unroll
        for (int tile = 0; tile < PIMC_TILES; tile++)
            if (tile < tiles) {
                deposit(sums(tile, i), a[tile] * load(weights_of(p, first + tile), strip));
                deposit(sums(tile, job.process_count + i), a[tile] * a[tile]);
            }
    }
};

extern __shared__ double2 shared[];

template <bool pimc> INLINE void advance(const Window &window) {
    const Job &job = window.job;
    const Piece piece = window.pieces[blockIdx.y];
    int first = blockIdx.x * window.block_tiles;
    Block block = {job, (double *)shared, first, min(window.block_tiles, job.tiles - first)};
    Trajectory own = {job, piece, block.row(warp(), 0), first + warp()};
    bool has_tile = warp() < block.tiles;
    if (has_tile) own.start(window.resumed);
    for (int step = piece.from; step < piece.to; step++) {
        if (has_tile) own.locate(step);
        __syncthreads();
        pimc ? block.pimc() : block.pathwise();
        __syncthreads();
        if (has_tile) own.settle<pimc>(step, window);
    }
    if (has_tile && blockIdx.y == gridDim.y - 1) own.suspend(window.suspended);
}

// A third block on a multiprocessor would spill registers, and push the others' weights out of its cache.
KERNEL(pathwise, 2)(const __grid_constant__ Window window) { advance<false>(window); }
KERNEL(pimc, 2)(const __grid_constant__ Window window) { advance<true>(window); }

// Limit is an sdk.Limit with the sdk.Observation of its output.
struct Limit {
    const double *offset, *gain, *noise, *doubt, *transition, *drive, *starts, *readout;
    double *state; // two of each trajectory's: 2·states × trajectories
    double threshold;
    int output, above, states, draws;
};

struct Position {
    Key key;
    long long starts;
};

struct Histogram {
    Count sum, squares_high, squares_low;
    unsigned counts[BINS];
};

// Census is an sdk.Census of a window's samples, which are outputs × columns × trajectories.
struct Census {
    const double *samples; // from the first trajectory that counts
    const double *centre, *reach, *grain;
    const Position *places;
    const Limit *limits;
    Histogram *histograms; // outputs × columns
    Count *counts;         // for the lost and then for each limit: by position, and last at any
    int *marked;           // likewise, by trajectory
    Key seed;
    int first, trajectories, position, columns, positions, outputs, output_stride, column_stride;

    __device__ double sample(int output, int column, int i) const {
        return samples[size_t(output) * output_stride + column * column_stride + i];
    }
    __device__ bool lost(int column, int i) const {
        bool lost = false;
        for (int o = 0, t = position + column; o < outputs; o++, t += positions)
            lost = lost || !(fabs(sample(o, column, i) - centre[t]) <= reach[t]);
        return lost;
    }
};

// histogram takes a column of one output.
KERNEL(histogram, 4)(const __grid_constant__ Census c) {
    int column = blockIdx.x, output = blockIdx.y, t = output * c.positions + c.position + column;
    Histogram &h = c.histograms[output * c.columns + column];
    unsigned *counts = (unsigned *)shared;
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) counts[bin] = 0;
    if (threadIdx.x == 0) h.sum = h.squares_high = h.squares_low = 0;
    __syncthreads();
    Count sums[3] = {};
    for (int i = threadIdx.x; i < c.trajectories; i += THREADS) {
        if (c.lost(column, i)) continue;
        long long q = llrint((c.sample(output, column, i) - c.centre[t]) / c.grain[t]);
        int away = min(int((__double_as_longlong(fabs(double(q)) + CORE) - __double_as_longlong(CORE)) >> 47), BINS / 2 - 1);
        atomicAdd(&counts[q < 0 ? BINS / 2 - 1 - away : BINS / 2 + away], 1u);
        sums[0] += q, sums[1] += Count(q * q) >> 32, sums[2] += Count(q * q) & 0xffffffff;
    }
    for (int i = 0; i < 3; i++) {
        for (int apart = 1; apart < 32; apart *= 2) sums[i] += __shfl_xor_sync(~0u, sums[i], apart);
        if (lane() == 0) atomicAdd(&h.sum + i, sums[i]);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += THREADS) h.counts[bin] = counts[bin];
}

// observe returns an observation at a column, and moves the disturbance on.
INLINE double observe(const Census &c, const Limit &l, int column, int i, double doubt) {
    int t = c.position + column, n = l.states;
    Position at = c.places[t];
    double y = l.offset[t] + l.gain[t] * c.sample(l.output, column, i) + l.doubt[t] * doubt +
               l.noise[t] * observation_noise(at.key, c.first + i, l.output);
    double *x = l.state + t % 2 * n * c.trajectories + i, *next = l.state + (t + 1) % 2 * n * c.trajectories + i;
    for (int row = 0; row < n; row++) {
        double sum = 0;
        for (int j = 0; at.starts < 0 && j < n; j++) sum += l.transition[row * n + j] * x[j * c.trajectories];
        next[row * c.trajectories] = sum;
    }
    const double *drive = at.starts < 0 ? l.drive : l.starts + at.starts * n * n;
    Key key = with(with(with(at.key, -2), c.first + i), l.output);
    for (int j = 0, draws = at.starts < 0 ? l.draws : n; j < draws; j++) {
        double w = normal(with(key, j));
        for (int row = 0; row < n; row++) next[row * c.trajectories] += drive[row * draws + j] * w;
    }
    for (int row = 0; row < n; row++) y += l.readout[row] * next[row * c.trajectories];
    return y;
}

// count takes a trajectory through a window, to see where it is lost (block row 0) or beyond a limit.
KERNEL(count, 2)(const __grid_constant__ Census c) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= c.trajectories) return;
    const Limit l = blockIdx.y ? c.limits[blockIdx.y - 1] : Limit{};
    Count *counts = c.counts + blockIdx.y * (c.positions + 1);
    int &marked = c.marked[blockIdx.y * c.trajectories + i];
    double doubt = normal(with(with(with(c.seed, -4), c.first + i), l.output));
    for (int column = 0; column < c.columns; column++) {
        bool beyond = blockIdx.y && (observe(c, l, column, i, doubt) > l.threshold) == l.above;
        if (!beyond && !c.lost(column, i)) continue;
        atomicAdd(&counts[c.position + column], 1ull);
        if (!marked) marked = 1, atomicAdd(&counts[c.positions], 1ull);
    }
}
