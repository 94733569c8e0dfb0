// The mesh that sources are spread to. It has integers where sums must not depend on their order.
#include "kernel/prelude.cl"

#if FLOAT_SUMS
typedef float SourceSum;
#define ADD_SOURCE(address, value) add_float(address, (float)(value))
#else
typedef int64 SourceSum;
#define ADD_SOURCE(address, value) ATOMIC_ADD_64(address, (int64)(value))
#endif

// For an index from 0 to below twice the size.
FUNCTION int wrapped(int index, int size) {
    return (int)min((uint)index, (uint)(index - size));
}
