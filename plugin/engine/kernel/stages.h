// The work of an evaluation as a list of stages, each of which names the one that it must follow.
#pragma once

#include "kernel/arguments.h"
#include "kernel/stage_kind.h"

// Stages of different tracks may run side by side.
typedef enum Track {
    TRACK_TRUNK,  // what all others start from
    TRACK_URGENT, // a series of short kernels, which must not queue behind a long one
    TRACK_BULK,
    TRACK_MESH,  // for the urgent track's work, where that track has a line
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
    size_t number; // in its list, from 1
    Track track;
    StageKind kind;
    bool joins; // follows every stage before it
    bool trails, is_in_line;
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
    bool has_line;
    Stage *trunk_end;  // the last on the trunk's stream, which the urgent track shares
    DeviceBuffer rows; // of arguments, if its launches are joint ones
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
    bool joins, trails, is_in_line; // for the next stage
};

static inline Chain chain_now(const KernelConfig *config, DeviceStream *stream) {
    return (Chain){.config = config, .stream = stream};
}

static inline Chain chain_branch(const Chain *from, Track track, StageKind kind) {
    return (Chain){from->config, from->stream, from->list, from->last, track, kind, false, false, false};
}

// In a graph, a kernel starts early only after the one before it on its stream, and only once the other
// streams' work is done. So that the kernel after a join can, the long kernels form a line on the trunk's
// stream. Each but the first trails: it starts as soon as the one before it has, and waits for that only at
// its end.
//
// These move the chain's next launch to the line if they can. It must pass `chain->trails` to its kernel.
void chain_start_line(Chain *chain, bool may_trail);
void chain_join_line(Chain *chain);
// Whether the second would.
bool chain_finds_line(const Chain *chain);

Status chain_launch(Chain *chain, Launch launch);
// For a copy or a library's work, which the call puts on the stream that it is given.
Status chain_call(Chain *chain, StageCall *call, const void *argument);
// The same for an argument that won't last, of which the stage keeps a copy.
Status chain_call_with(Chain *chain, StageCall *call, const void *argument, size_t bytes);

#define LAUNCH(chain, kernel, blocks, block_size, list)                                                      \
    chain_launch(chain, (Launch){kernel, blocks, block_size, {ARGUMENTS(list)}})
