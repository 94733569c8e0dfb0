#include "kernel/stages.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

Status stage_run(const Stage *stage, DeviceStream *stream) {
    return stage->call ? stage->call(stage->call_argument, stream)
                       : device_launch(stage->kernel, stream, stage->blocks, stage->block_size,
                                       stage->arguments, stage->argument_count);
}

void stage_list_release(StageList *list) {
    while (list->first) {
        Stage *stage = list->first;
        list->first = stage->next;
        device_event_destroy(stage->done);
        free(stage);
    }
    list->last = NULL;
    device_buffer_free(&list->rows);
}

// With `bytes` to spare at its end.
static Status add_stage(Chain *chain, size_t bytes, Stage **stage) {
    TRY(memory_allocate(stage, 1, sizeof **stage + bytes));
    (*stage)->after = chain->last;
    (*stage)->track = chain->track;
    (*stage)->kind = chain->kind;
    (*stage)->joins = chain->joins;
    (*stage)->trails = chain->trails;
    (*stage)->is_in_line = chain->is_in_line;
    chain->joins = chain->trails = chain->is_in_line = false;
    StageList *list = chain->list;
    (*stage)->number = list->last ? list->last->number + 1 : 1;
    if (chain->track <= TRACK_URGENT)
        list->trunk_end = *stage;
    *(list->last ? &list->last->next : &list->first) = *stage;
    chain->last = list->last = *stage;
    return STATUS_OK;
}

// It can trail a kernel that has waited for the same stage.
void chain_start_line(Chain *chain, bool may_trail) {
    const Stage *end = chain->list && chain->list->has_line ? chain->list->trunk_end : NULL;
    if (!end || (end != chain->last && !(may_trail && end->kernel && end->after == chain->last)))
        return;
    chain->track = TRACK_URGENT;
    chain->is_in_line = true;
    chain->trails = end != chain->last;
}

bool chain_finds_line(const Chain *chain) {
    return chain->list && chain->list->trunk_end && chain->list->trunk_end->is_in_line;
}

void chain_join_line(Chain *chain) {
    if (!chain_finds_line(chain))
        return;
    chain->track = TRACK_URGENT;
    chain->is_in_line = chain->trails = true;
}

static size_t held_bytes(DeviceArgument argument) {
    return argument.buffer ? sizeof *argument.buffer : argument.bytes;
}

static size_t padded_bytes(DeviceArgument argument) {
    return blocks_for(held_bytes(argument), sizeof(double)) * sizeof(double);
}

static Status add_launch(Chain *chain, const Launch *launch, const DeviceArgument *arguments, size_t count) {
    size_t bytes = count * sizeof *arguments;
    for (size_t i = 0; i < count; i++)
        bytes += padded_bytes(arguments[i]);
    Stage *stage = NULL;
    TRY(add_stage(chain, bytes, &stage));
    stage->kernel = launch->kernel;
    stage->blocks = launch->blocks;
    stage->block_size = launch->block_size;
    stage->argument_count = count;
    char *place = (char *)(stage->arguments + count);
    for (size_t i = 0; i < count; place += padded_bytes(arguments[i++])) {
        const DeviceArgument given = arguments[i];
        const void *copy = memcpy(place, given.buffer ? given.buffer : given.value, held_bytes(given));
        stage->arguments[i] = given.buffer ? (DeviceArgument){.buffer = copy}
                                           : (DeviceArgument){.value = copy, .bytes = given.bytes};
    }
    return STATUS_OK;
}

Status chain_launch(Chain *chain, Launch launch) {
    if (launch.blocks == 0)
        return STATUS_OK;
    DeviceArgument arguments[DEVICE_MAX_ARGUMENTS];
    size_t count = 0;
    for (size_t list = 0; list < sizeof launch.arguments / sizeof(const Argument *); list++)
        for (const Argument *argument = launch.arguments[list]; argument && argument->name; argument++) {
            if (count == DEVICE_MAX_ARGUMENTS)
                return status_fail(STATUS_LIMIT, "a kernel may have %d arguments", DEVICE_MAX_ARGUMENTS);
            TRY(argument_check(chain->config, argument));
            arguments[count++] = argument->passed;
        }
    return chain->list ? add_launch(chain, &launch, arguments, count)
                       : device_launch(launch.kernel, chain->stream, launch.blocks, launch.block_size,
                                       arguments, count);
}

Status chain_call_with(Chain *chain, StageCall *call, const void *argument, size_t bytes) {
    if (!chain->list)
        return call(argument, chain->stream);
    Stage *stage = NULL;
    TRY(add_stage(chain, bytes, &stage));
    stage->call = call;
    stage->call_argument = bytes > 0 ? memcpy(stage->arguments, argument, bytes) : argument;
    return STATUS_OK;
}

Status chain_call(Chain *chain, StageCall *call, const void *argument) {
    return chain_call_with(chain, call, argument, 0);
}
