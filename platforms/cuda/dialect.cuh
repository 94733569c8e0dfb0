// The kernel dialect in CUDA's words. platforms/opencl/dialect.cl defines the same names.

#define KERNEL extern "C" __global__
// A kernel for blocks of `size` threads, of which `resident` should fit on a compute unit.
#define SIZED_KERNEL(size, resident) KERNEL __launch_bounds__(size, resident)
#define FUNCTION static __device__ __forceinline__
#define CALLED_FUNCTION static __device__ __noinline__
#define GLOBAL
#define LOCAL             // on a pointer
#define SHARED __shared__ // on a kernel's variable
#define RESTRICT __restrict__
#define TABLE(type) const type *__restrict__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#define LOCAL_ID ((int)threadIdx.x)
#define BLOCK_ID ((int)blockIdx.x)
#define BLOCK_COUNT ((int)gridDim.x)
#define GLOBAL_ID ((int)(BLOCK_ID * blockDim.x + threadIdx.x))
#define GLOBAL_SIZE ((int)(BLOCK_COUNT * blockDim.x))
#define SYNC_BLOCK() __syncthreads()
#define SYNC_BLOCK_GLOBAL() __syncthreads()

// Every kernel waits for the launches before it, and then lets the next one take its place on the device. The
// result is always true, but a return for false keeps the compiler from loading any sooner.
#if EARLY_LAUNCH
FUNCTION bool await_inputs() {
    unsigned rows;
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents; mov.u32 %0, %%nctaid.y;"
                 : "=r"(rows)
                 :
                 : "memory");
    return rows == 1;
}
#define AWAIT_INPUTS()                                                                                       \
    if (!await_inputs())                                                                                     \
    return
// For a kernel so short that the next would come late. It lets that one in before its own wait.
#define RELEASE_NEXT_LAUNCH() asm volatile("griddepcontrol.launch_dependents;")
#else
#define await_inputs() true
#define AWAIT_INPUTS()
#define RELEASE_NEXT_LAUNCH()
#endif

// CUDA 13 deprecates double4 for types that CUDA 12 lacks.
#pragma nv_diag_suppress 1444

typedef unsigned char uchar;
typedef unsigned int uint;
typedef long long int64;
typedef unsigned long long uint64;

#define MAKE(type, ...) (type{__VA_ARGS__})
#define GLOBAL_ADDRESS(pointer) __cvta_generic_to_global(pointer)
#define LOCAL_ADDRESS(pointer) ((uint)__cvta_generic_to_shared(pointer))
#define ROUND_TO_INT(value) __float2int_rn(value)
#define ROUNDED_PRODUCT(a, b) __dmul_rn(a, b) // of doubles; OpenCL has none
#define FLOAT_BITS(value) __float_as_uint(value)
#define BITS_FLOAT(bits) __uint_as_float(bits)
#define COUNT_BITS(bits) (sizeof(bits) == 8 ? __popcll(bits) : __popc((uint)(bits)))

#define ATOMIC_ADD(address, value) atomicAdd(address, value)
#define ATOMIC_ADD_64(address, value) atomicAdd((uint64 *)(address), (uint64)(value))
#define ATOMIC_ADD_LOCAL_64(address, value) ATOMIC_ADD_64(address, value)
#define ATOMIC_EXCHANGE(address, value) atomicExch(address, value)
#define ATOMIC_MIN(address, value) atomicMin(address, value)
#define ATOMIC_MAX(address, value) atomicMax(address, value)
#define ATOMIC_AND(address, value) atomicAnd(address, value)
#define ATOMIC_OR(address, value) atomicOr(address, value)
