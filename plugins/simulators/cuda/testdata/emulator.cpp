// A stand-in for libcuda.so.1 that runs device.cu on the CPU, so that its logic is tested where there is no GPU.
// It ignores the PTX. A block's threads are coroutines, each of which runs on until it must wait for the others.

#include <algorithm>
#include <cmath>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <ucontext.h>

#define __device__
#define __global__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)

using std::max;
using std::min;

struct double2 { double x, y; };
struct int2 { int x, y; };
struct Index { unsigned x, y; };

constexpr int BLOCK = 256, SHARED_BYTES = 99 << 10;
static Index threadIdx, blockIdx, gridDim;
double2 shared[SHARED_BYTES / sizeof(double2)];

static jmp_buf waiting[BLOCK], launcher;
static std::function<void()> kernel;

static void pass_to(unsigned next) {
    if (_setjmp(waiting[threadIdx.x])) return;
    threadIdx.x = next;
    _longjmp(waiting[next], 1);
}
static void __syncthreads() { pass_to((threadIdx.x + 1) % BLOCK); }
static void __syncwarp() { pass_to(threadIdx.x / 32 * 32 + (threadIdx.x + 1) % 32); }

// from_all returns the value of each thread of the warp. The first may write again before the last has read.
template <class T> static const T *from_all(T value) {
    static T slots[2][BLOCK];
    static bool turn[BLOCK];
    T *own = slots[turn[threadIdx.x] ^= 1];
    own[threadIdx.x] = value;
    __syncwarp();
    return own + threadIdx.x / 32 * 32;
}

template <class T> static T __shfl_xor_sync(unsigned, T value, int mask) { return from_all(value)[threadIdx.x % 32 ^ mask]; }
template <class T> static T __ldg(const T *at) { return *at; }
template <class T> static void atomicAdd(T *at, T value) { *at += value; }
static long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
static double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }

// mma has the fragments of mma.m16n8k4 for .f64 in NVIDIA's PTX manual.
static void mma(double (&c)[4], double2 a, double b) {
    struct Fragment { double2 a; double b; };
    const Fragment *all = from_all(Fragment{a, b});
    int row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 4; k++) c[i] += (i < 2 ? all[4 * row + k].a.x : all[4 * row + k].a.y) * all[4 * (column + i % 2) + k].b;
}

// normcdfinv takes Newton's steps on log Φ, which is concave.
static double normcdfinv(double p) {
    if (p > 0.5) return -normcdfinv(1 - p);
    double x = -std::sqrt(-2 * std::log(p));
    for (int i = 0; i < 8; i++) {
        double cdf = std::erfc(-x / M_SQRT2) / 2;
        x -= std::log(cdf / p) * cdf * std::sqrt(2 * M_PI) * std::exp(x * x / 2);
    }
    return x;
}

#define __noinline__
#include "../device.cu"

static void thread() {
    if (!_setjmp(waiting[threadIdx.x])) _longjmp(launcher, 1);
    for (;;) {
        kernel();
        if (threadIdx.x + 1 < BLOCK) __syncthreads();
        else if (!_setjmp(waiting[threadIdx.x])) _longjmp(launcher, 1);
    }
}

template <class T> static std::function<void(void *)> taking(void (*f)(T)) {
    return [f](void *argument) { f(*(T *)argument); };
}

static std::map<std::string, std::function<void(void *)>> kernels = {
    {"draw", taking(draw)}, {"pathwise", taking(pathwise)}, {"pimc", taking(pimc)},
    {"histogram", taking(histogram)}, {"count", taking(count)},
};

constexpr int OK = 0, INVALID_VALUE = 1, NOT_FOUND = 500;

extern "C" {

int cuInit(unsigned) {
    static char stacks[BLOCK][64 << 10];
    for (threadIdx.x = 0; threadIdx.x < BLOCK; threadIdx.x++) {
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = {stacks[threadIdx.x], 0, sizeof stacks[0]};
        makecontext(&context, thread, 0);
        if (!_setjmp(launcher)) setcontext(&context);
    }
    return OK;
}

int cuLaunchKernel(std::function<void(void *)> *f, unsigned x, unsigned y, unsigned, unsigned threads, unsigned, unsigned,
                   unsigned shared_bytes, void *, void **arguments, void **) {
    if (x == 0 || y == 0 || y > 65535 || threads != BLOCK || shared_bytes > SHARED_BYTES) return INVALID_VALUE;
    kernel = [=] { (*f)(arguments[0]); };
    gridDim = {x, y};
    for (blockIdx.y = y; blockIdx.y-- > 0;) // backwards, since no order is promised
        for (blockIdx.x = x; blockIdx.x-- > 0;) {
            memset(shared, 0xff, shared_bytes);
            threadIdx.x = 0;
            if (!_setjmp(launcher)) _longjmp(waiting[0], 1);
        }
    return OK;
}

int cuModuleGetFunction(void **f, void *, const char *name) {
    return kernels.count(name) ? *f = &kernels[name], OK : NOT_FOUND;
}

// The device is small, so that small jobs take several batches and several tiles to a block.
int cuDeviceGetAttribute(int *value, int attribute, int) {
    return *value = std::map<int, int>{{16, 2}, {75, 8}, {97, SHARED_BYTES}}.at(attribute), OK;
}
int cuMemGetInfo_v2(size_t *free, size_t *total) { return *free = *total = 4 << 20, OK; }

int cuMemAlloc_v2(void **p, size_t bytes) { return *p = memset(malloc(bytes), 0xff, bytes), OK; } // NaN
int cuMemFree_v2(void *p) { return free(p), OK; }
int cuMemsetD8_v2(void *p, unsigned char value, size_t bytes) { return memset(p, value, bytes), OK; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), OK; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { return memcpy(to, from, bytes), OK; }
int cuGetErrorString(int, const char **text) { return *text = "refused by the emulator", OK; }
int cuDeviceGet(int *device, int) { return *device = 0, OK; }
int cuDevicePrimaryCtxRetain(void **, int) { return OK; }
int cuCtxSetCurrent(void *) { return OK; }
int cuModuleLoadData(void **, const char *) { return OK; }
int cuFuncSetAttribute(void *, int, int) { return OK; }
}
