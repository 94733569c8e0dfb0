// What a backend implements, and the objects that it shares with the device layer. The layer allocates the
// objects, checks the arguments and drops zero-length work, so a backend only calls its driver.
#pragma once

#include "device/device.h"

typedef struct Build Build;
typedef struct PinnedRange PinnedRange;
typedef struct SharedCode SharedCode;

struct DeviceContext {
    const DeviceBackend *backend;
    DeviceHandle native, device;
    unsigned long long serial; // CUDA: tells it from a destroyed context that had the same handle
    bool owned;
    DeviceInfo info;
    char toolchain[1024]; // all but the source that decides a binary: device, driver, compiler, options
    size_t allocated_bytes;
    uint64_t buffers_freed; // a handle names the same buffer for as long as this stays the same
    DeviceStream *streams;
    PinnedRange *pinned_ranges;
    DeviceProgram *unfinished; // those that have a build
    DeviceWork *deferred;
    void *deferred_argument;
    Status unreported; // of deferred work
};

// For a function that can't fail. The next device_run_deferred reports a failure.
void run_deferred_unreported(DeviceContext *context);

// Waits for those of device_program_begin, and loads them.
Status finish_programs(DeviceContext *context);
// As device_program_begin, for sources that have the dialect in them.
Status begin_program_without_dialect(DeviceContext *context, const char *defines, const char *const *sources,
                                     size_t source_count, DeviceProgram **program);

struct DeviceStream {
    DeviceContext *context;
    DeviceStream *next;
    DeviceHandle native;
    bool owned;
    bool trails;             // until its next launch; see device_stream_trail
    bool busy;               // OpenCL: whether we enqueued work since the stream was last synchronised,
    DeviceHandle end_marker; // and a marker behind all of it, once queried
};

struct DeviceEvent {
    DeviceContext *context;
    DeviceHandle native;
    bool timed, recorded;
    DeviceHandle queue; // OpenCL: where the latest record is,
    bool flushed;       // and whether it is known to have been submitted
};

struct DeviceProgram {
    DeviceContext *context;
    DeviceHandle native;
    DeviceKernel *kernels;
    SharedCode *code; // which owns `native`
    Build *build;     // until the program is loaded, and has all its kernels
    DeviceProgram *next_unfinished;
    bool starts_early;
};

struct DeviceKernel {
    DeviceContext *context;
    DeviceKernel *next;
    DeviceProgram *program, *joint; // the second has its joint form, once that is asked for
    bool is_awaited;                // until the backend has created it
    DeviceHandle native;
    bool starts_early, yields;
    char name[64];
};

struct DeviceGraph {
    DeviceContext *context;
    DeviceHandle native;
};

// A compiled program. `data` is for free().
typedef struct DeviceBinary {
    char *data;
    size_t bytes;
} DeviceBinary;

// A function that fails leaves nothing to release, except in a binary. Offsets and lengths are in bytes.
struct DeviceBackend {
    const char *dialect;

    Status (*context_create)(DeviceContext *context, int device_index);
    Status (*context_describe)(DeviceContext *context); // fills info and toolchain
    void (*context_destroy)(DeviceContext *context);    // an owned one

    Status (*stream_create)(DeviceStream *stream, DevicePriority priority);
    Status (*stream_adopt)(DeviceStream *stream);
    void (*stream_destroy)(DeviceStream *stream); // an adopted one too
    Status (*stream_flush)(DeviceStream *stream);
    Status (*stream_synchronize)(DeviceStream *stream);
    Status (*stream_query)(DeviceStream *stream, bool *idle);
    Status (*stream_wait)(DeviceStream *stream, DeviceEvent *event);
    Status (*stream_trail)(DeviceStream *stream); // may be NULL

    Status (*event_create)(DeviceEvent *event);
    void (*event_destroy)(DeviceEvent *event);
    Status (*event_record)(DeviceEvent *event, DeviceStream *stream);
    Status (*event_synchronize)(DeviceEvent *event);
    Status (*event_query)(DeviceEvent *event, bool *done);
    Status (*event_elapsed)(DeviceEvent *start, DeviceEvent *end, double *microseconds);

    Status (*buffer_allocate)(DeviceContext *context, size_t bytes, DeviceHandle *buffer);
    void (*buffer_free)(DeviceContext *context, DeviceHandle buffer);
    // These three only enqueue.
    Status (*buffer_clear)(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes);
    Status (*copy_to)(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                      const void *host);
    Status (*copy_from)(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes, void *host);

    Status (*pinned_allocate)(DevicePinned *pinned); // given its context and bytes
    void (*pinned_free)(DevicePinned *pinned);       // after the copies that use it

    Status (*program_compile)(DeviceProgram *program, const char *text, DeviceBinary *binary);
    // Optional: only compiles, and may run in many threads at once.
    Status (*program_build)(const DeviceInfo *device, const char *text, DeviceBinary *binary);
    Status (*program_load)(DeviceProgram *program, DeviceBinary binary);
    void (*program_destroy)(DeviceProgram *program);
    Status (*kernel_create)(DeviceKernel *kernel, DeviceProgram *program); // STATUS_INVALID: no such name
    void (*kernel_destroy)(DeviceKernel *kernel);
    Status (*launch)(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count);

    // NULL unless DeviceInfo.has_graphs.
    Status (*graph_capture)(DeviceGraph *graph, DeviceStream *stream, Status (*enqueue)(void *),
                            void *argument);
    Status (*graph_launch)(DeviceGraph *graph, DeviceStream *stream);
    void (*graph_destroy)(DeviceGraph *graph);
};
