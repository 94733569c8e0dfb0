// The work of an evaluation as a list of stages, each of which names the one that it must follow.
#pragma once

#include "kernel/arguments.h"
#include "kernel/stage_kind.h"

// Stages of different tracks may run side by side.
typedef enum Track {
    TRACK_TRUNK,  // what all others start from
    TRACK_URGENT, // a series of short kernels, which must not queue behind a long one
    TRACK_BULK,
    TRACK_SIDE,  // short, and beside the others where streams are cheap
    TRACK_EARLY, // the same, for work that needs no sort
    TRACK_COUNT,
} Track;

typedef struct Launch {
    DeviceKernel *kernel;
    size_t blocks;
    int block_size;
    const Argument *arguments[3]; // lists that follow one another; may be NULL
} Launch;

typedef Status StageCall(const void *argument, DeviceStream *stream);

// A launch with the values that its arguments had when it was added, as in a CUDA graph; or a call.
typedef struct Stage {
    struct Stage *next, *after;
    Track track;
    StageKind kind;
    bool joins;        // follows every stage before it
    DeviceEvent *done; // recorded after it, if the list's owner has made one

    StageCall *call;
    const void *call_argument;

    DeviceKernel *kernel;
    size_t blocks, argument_count;
    int block_size;
    DeviceArgument arguments[];
} Stage;

typedef struct StageList {
    Stage *first, *last;
} StageList;

Status stage_run(const Stage *stage, DeviceStream *stream);
void stage_list_release(StageList *list);

// Adds stages to a list, each after the one before. A copy of a chain branches off from it. Without a list,
// the work goes to `stream` at once.
struct Chain {
    const KernelConfig *config;
    DeviceStream *stream;
    StageList *list;
    Stage *last;
    Track track;
    StageKind kind;
    bool joins; // for the next stage
};

static inline Chain chain_now(const KernelConfig *config, DeviceStream *stream) {
    return (Chain){.config = config, .stream = stream};
}

static inline Chain chain_branch(const Chain *from, Track track, StageKind kind) {
    return (Chain){from->config, from->stream, from->list, from->last, track, kind, false};
}

Status chain_launch(Chain *chain, Launch launch);
// For a copy or a library's work, which the call puts on the stream that it is given.
Status chain_call(Chain *chain, StageCall *call, const void *argument);
// The same for an argument that won't last, of which the stage keeps a copy.
Status chain_call_with(Chain *chain, StageCall *call, const void *argument, size_t bytes);

#define LAUNCH(chain, kernel, blocks, block_size, list)                                                      \
    chain_launch(chain, (Launch){kernel, blocks, block_size, {ARGUMENTS(list)}})
