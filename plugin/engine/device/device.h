// One interface to CUDA and OpenCL devices. Every release function accepts NULL and an empty handle.
// A context and what is made from it serve one thread at a time. On CUDA an adopted context must be current.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct DeviceBackend DeviceBackend;
typedef struct DeviceContext DeviceContext;
typedef struct DeviceStream DeviceStream;
typedef struct DeviceEvent DeviceEvent;
typedef struct DeviceProgram DeviceProgram;
typedef struct DeviceKernel DeviceKernel;
typedef struct DeviceGraph DeviceGraph;

// A CUcontext, CUdevice, CUstream or CUdeviceptr; a cl_context, cl_device_id, cl_command_queue or cl_mem.
typedef uintptr_t DeviceHandle;

// Contexts

typedef struct DeviceInfo {
    char name[256];
    bool is_cpu;
    int compute_units;
    int subgroup_width;    // lanes that the hardware runs in step; 1 on a CPU
    int nvidia_capability; // 10 * major + minor on either backend; 0 for other vendors
    int max_block_size;
    int max_resident_blocks; // on a compute unit, however small they are; 0 if unknown
    size_t local_bytes;      // for one block
    size_t unit_local_bytes; // for all blocks on a compute unit; 0 if unknown
    size_t max_buffer_bytes;
    bool has_fp64;
    bool has_int64_atomics;
    // The dialect's optional features; see platforms/nvidia/dialect.cl.
    bool has_warp_primitives, has_device_fence, has_prefetch, has_approximate_math;
    bool has_predication, has_half_pairs, has_async_copies;
    bool has_float_atomics, has_vector_atomics; // the latter adds four floats at once
    bool has_graphs, has_early_launch, has_joint_launches;
    bool maps_pinned; // kernels can write to pinned memory
} DeviceInfo;

// STATUS_UNSUPPORTED if there is no such device.
Status device_context_create(const DeviceBackend *backend, int device_index, DeviceContext **context);
Status device_context_adopt(const DeviceBackend *backend, DeviceHandle native_context,
                            DeviceHandle native_device, DeviceContext **context);
void device_context_destroy(DeviceContext *context);
const DeviceInfo *device_info(const DeviceContext *context);
// The device, its driver and its compiler, a line each.
const char *device_toolchain(const DeviceContext *context);
// Device memory that this context's own buffers and tables hold.
size_t device_allocated_bytes(const DeviceContext *context);

// Deferred work

typedef Status DeviceWork(void *argument);

// Has `work` called, once, before the context next puts anything on a stream, waits for a stream, or frees
// what a launch may use. So launches can be put off, and still come in order. NULL withdraws it.
void device_defer(DeviceContext *context, DeviceWork *work, void *argument);
// For whoever uses the device's memory or streams without this layer.
Status device_run_deferred(DeviceContext *context);

// Streams and events

typedef enum DevicePriority { DEVICE_PRIORITY_NORMAL, DEVICE_PRIORITY_HIGH } DevicePriority;

// In order, and never implicitly ordered against another stream.
Status device_stream_create(DeviceContext *context, DevicePriority priority, DeviceStream **stream);
Status device_stream_adopt(DeviceContext *context, DeviceHandle native, DeviceStream **stream);
void device_stream_destroy(DeviceStream *stream);
DeviceHandle device_stream_native(const DeviceStream *stream);
Status device_stream_flush(DeviceStream *stream);
Status device_stream_synchronize(DeviceStream *stream);
// On OpenCL it knows only of the work that came through this layer.
Status device_stream_query(DeviceStream *stream, bool *idle);
// Later work on `stream` waits for the event's latest record, if it has one. The host does not wait.
Status device_stream_wait(DeviceStream *stream, DeviceEvent *event);
// Where DeviceInfo.has_early_launch: in a graph, the stream's next kernel may start early after the stream's
// present work, but not before the events that the stream is made to wait for from now on.
Status device_stream_trail(DeviceStream *stream);

Status device_event_create(DeviceContext *context, bool timed, DeviceEvent **event);
void device_event_destroy(DeviceEvent *event);
Status device_event_record(DeviceEvent *event, DeviceStream *stream);
Status device_event_synchronize(DeviceEvent *event);
Status device_event_query(DeviceEvent *event, bool *done);
// Waits for `end`. Both are timed events, recorded on streams made by device_stream_create.
Status device_event_elapsed(DeviceEvent *start, DeviceEvent *end, double *microseconds);

// Buffers

typedef enum DeviceScalar {
    DEVICE_INT32,
    DEVICE_UINT32,
    DEVICE_INT64,
    DEVICE_FLOAT,
    DEVICE_DOUBLE
} DeviceScalar;

// An element is `width` scalars: {DEVICE_FLOAT, 4} is a float4.
typedef struct DeviceType {
    DeviceScalar scalar;
    int width;
} DeviceType;

size_t device_type_bytes(DeviceType type);

// A zeroed struct is an empty buffer.
typedef struct DeviceBuffer {
    DeviceContext *context;
    DeviceHandle native;
    DeviceType type;
    size_t size, capacity; // in elements
    bool borrowed;
} DeviceBuffer;

// The contents are undefined.
Status device_buffer_allocate(DeviceContext *context, DeviceType type, size_t size, DeviceBuffer *buffer);
DeviceBuffer device_buffer_borrow(DeviceContext *context, DeviceType type, size_t size, DeviceHandle native);
// Sets the size. Past the capacity it takes new memory with some to spare, and the contents are lost.
// A failure leaves the buffer as it was. `moved` may be NULL.
Status device_buffer_reallocate(DeviceBuffer *buffer, size_t size, bool *moved);
// Fails unless the buffer has this type and at least this size.
Status device_buffer_check(const DeviceBuffer *buffer, DeviceType type, size_t size);
void device_buffer_free(DeviceBuffer *buffer);
// Asynchronous.
Status device_buffer_clear(const DeviceBuffer *buffer, size_t offset, size_t count, DeviceStream *stream);

typedef struct DevicePinned {
    DeviceContext *context;
    DeviceHandle native;
    void *data;
    size_t bytes;
} DevicePinned;

// The memory is zeroed. Freeing it waits for the copies that use it.
Status device_pinned_allocate(DeviceContext *context, size_t bytes, DevicePinned *pinned);
void device_pinned_free(DevicePinned *pinned);
// The same memory for a kernel, where DeviceInfo.maps_pinned; elsewhere it is empty.
DeviceBuffer device_pinned_map(const DevicePinned *pinned, DeviceType type);

typedef struct DeviceCopy {
    DeviceStream *stream;
    DeviceType type;                 // of the host's elements; must be the buffer's
    size_t offset, count;            // in the buffer's elements
    bool asynchronous;               // the host memory must then lie in a DevicePinned
    DeviceEvent *started, *finished; // optional, recorded around the copy
} DeviceCopy;

Status device_copy_to(const DeviceBuffer *buffer, const void *host, DeviceCopy copy);
Status device_copy_from(const DeviceBuffer *buffer, void *host, DeviceCopy copy);

// Lookup tables

// Read-only values of one float or double type. A kernel takes `TABLE(type) name` and reads `name[index]`.
typedef struct DeviceTable {
    DeviceBuffer storage;
} DeviceTable;

Status device_table_create(DeviceContext *context, DeviceType type, size_t size, const void *values,
                           DeviceStream *stream, DeviceTable *table);
void device_table_destroy(DeviceTable *table);

// Programs

// Compiles `defines`, the backend's kernel dialect and `sources`, in that order, or loads the cached result.
Status device_program_create(DeviceContext *context, const char *defines, const char *const *sources,
                             size_t source_count, DeviceProgram **program);
void device_program_destroy(DeviceProgram *program);
// Where DeviceInfo.has_early_launch: lets the program's kernels start while the launch before them still
// runs. Each of them must reach AWAIT_INPUTS(). Call it before the first device_program_kernel.
void device_program_allow_early_launch(DeviceProgram *program);
// The kernel belongs to the program.
Status device_program_kernel(DeviceProgram *program, const char *name, DeviceKernel **kernel);
// Gives its launches normal priority on any stream, where the backend has priorities.
void device_kernel_yield(DeviceKernel *kernel);

enum { DEVICE_MAX_ARGUMENTS = 64 };

// A buffer (an empty one passes a null pointer), or else a value.
typedef struct DeviceArgument {
    const DeviceBuffer *buffer;
    const void *value;
    size_t bytes;
} DeviceArgument;

#define DEVICE_BUFFER(name) ((DeviceArgument){.buffer = &(name)})
#define DEVICE_TABLE(name) DEVICE_BUFFER((name).storage)
#define DEVICE_VALUE(name) ((DeviceArgument){.value = &(name), .bytes = sizeof(name)})

// Zero blocks launch nothing.
Status device_launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count);

#define DEVICE_LAUNCH(kernel, stream, blocks, block_size, ...)                                               \
    device_launch(kernel, stream, blocks, block_size, (const DeviceArgument[]){__VA_ARGS__},                 \
                  sizeof((const DeviceArgument[]){__VA_ARGS__}) / sizeof(DeviceArgument))

// Graphs, where DeviceInfo.has_graphs

// Captures what `enqueue` puts on `stream`, and on streams that fork from it and join it by events, without
// running it. Kernels keep their streams' priorities. Other threads may use the device meanwhile.
Status device_graph_capture(DeviceStream *stream, Status (*enqueue)(void *), void *argument,
                            DeviceGraph **graph);
Status device_graph_launch(DeviceGraph *graph, DeviceStream *stream);
void device_graph_destroy(DeviceGraph *graph);
