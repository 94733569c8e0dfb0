// The kernel dialect in OpenCL's words. platforms/cuda/dialect.cuh defines the same names.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define KERNEL __kernel
#define SIZED_KERNEL(size, resident) KERNEL __attribute__((reqd_work_group_size(size, 1, 1)))
#define await_inputs() true
#define AWAIT_INPUTS()
#define RELEASE_NEXT_LAUNCH()
#define FUNCTION static inline __attribute__((always_inline))
#define CALLED_FUNCTION static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define RESTRICT restrict
#define TABLE(type) __global const type *restrict
#if CPU_DEVICE // where unrolling buys little, and takes most of the time to compile
#define UNROLL _Pragma("unroll 1")
#else
#define UNROLL _Pragma("unroll")
#endif
#define NO_UNROLL _Pragma("unroll 1")

#define LOCAL_ID ((int)get_local_id(0))
#define BLOCK_ID ((int)get_group_id(0))
#define BLOCK_COUNT ((int)get_num_groups(0))
#define GLOBAL_ID ((int)get_global_id(0))
#define GLOBAL_SIZE ((int)get_global_size(0))
#define SYNC_BLOCK() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_BLOCK_GLOBAL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef long int64;
typedef ulong uint64;

#define MAKE(type, ...) ((type)(__VA_ARGS__))
#define GLOBAL_ADDRESS(pointer) (pointer)
#define LOCAL_ADDRESS(pointer) ((uint)(size_t)(pointer))
#define ROUND_TO_INT(value) convert_int_rte(value)
#define FLOAT_BITS(value) as_uint(value)
#define BITS_FLOAT(bits) as_float(bits)
#define COUNT_BITS(bits) ((int)popcount(bits))

#define ATOMIC_ADD(address, value) atomic_add(address, value)
#define ATOMIC_ADD_64(address, value) atom_add(address, (int64)(value))
#define ATOMIC_ADD_LOCAL_64(address, value) ATOMIC_ADD_64(address, value)
#define ATOMIC_EXCHANGE(address, value) atomic_xchg(address, value)
#define ATOMIC_MIN(address, value) atomic_min(address, value)
#define ATOMIC_MAX(address, value) atomic_max(address, value)
#define ATOMIC_AND(address, value) atomic_and(address, value)
#define ATOMIC_OR(address, value) atomic_or(address, value)
