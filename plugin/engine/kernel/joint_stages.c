#include "kernel/joint_stages.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mixed_in(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

Status stage_list_shape(const StageList *list, uint64_t *shape) {
    uint64_t hash = 0;
    *shape = 0;
    for (const Stage *stage = list->first; stage; stage = stage->next) {
        if (stage->call)
            return STATUS_OK;
        DeviceHandle kernel = 0;
        TRY(device_kernel_identity(stage->kernel, &kernel));
        const uint64_t traits[] = {kernel,       (uint64_t)stage->block_size,
                                   stage->track, stage->after ? stage->after->number : 0,
                                   stage->joins, stage->trails};
        for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
            hash = mixed_in(hash, traits[i]);
    }
    *shape = hash;
    return STATUS_OK;
}

typedef struct Joining {
    const Stage *stages[MOST_JOINT_LAUNCHES]; // each list's next
    int count;
    Stage **made; // by their numbers
    int64_t *words;
    size_t used;
} Joining;

static size_t words_in_row(const Stage *stage) {
    return device_joint_row(stage->arguments, stage->argument_count, NULL);
}

// A plan repeats its steps, and rows that are used again stay in the cache.
static size_t keep_rows(Joining *joining, size_t words) {
    int64_t *rows = joining->words + joining->used;
    for (size_t first = 0; first + words <= joining->used; first++)
        if (joining->words[first] == *rows &&
            memcmp(joining->words + first, rows, words * sizeof *rows) == 0) {
            memset(rows, 0, words * sizeof *rows);
            return first;
        }
    joining->used += words;
    return joining->used - words;
}

static JointLayout lay_out(Joining *joining) {
    const size_t row_words = words_in_row(joining->stages[0]);
    JointLayout layout = {.row_words = (int)row_words};
    for (int i = 0; i < MOST_JOINT_LAUNCHES; i++)
        layout.starts[i + 1] = layout.starts[i] + (i < joining->count ? (int)joining->stages[i]->blocks : 0);
    for (int i = 0; i < joining->count; i++) {
        const Stage *stage = joining->stages[i];
        (void)device_joint_row(stage->arguments, stage->argument_count,
                               joining->words + joining->used + (size_t)i * row_words);
        joining->stages[i] = stage->next;
    }
    layout.first_word = (int)keep_rows(joining, (size_t)joining->count * row_words);
    return layout;
}

static Status add_stages(Joining *joining, Chain *chain) {
    const DeviceBuffer *rows = &chain->list->rows;
    for (const Stage *model = NULL; (model = joining->stages[0]);) {
        const JointLayout layout = lay_out(joining);
        const Argument arguments[] = {
            {"rows", "int64", DEVICE_BUFFER(*rows)}, {"layout", "JointLayout", DEVICE_VALUE(layout)}, {0}};
        Launch launch = {NULL, (size_t)layout.starts[joining->count], model->block_size, {arguments}};
        TRY(device_kernel_joint(model->kernel, model->block_size, &launch.kernel));
        Chain own = chain_branch(chain, model->track, model->kind);
        own.last = model->after ? joining->made[model->after->number] : NULL;
        own.joins = model->joins;
        own.trails = model->trails;
        TRY(chain_launch(&own, launch));
        joining->made[model->number] = own.last;
    }
    return device_copy_to(
        rows, joining->words,
        (DeviceCopy){.stream = chain->config->stream, .type = rows->type, .count = joining->used});
}

Status chain_join_lists(Chain *chain, const StageList *const *lists, int count) {
    Joining joining = {.count = count};
    size_t words = 0;
    for (int i = 0; i < count; i++)
        joining.stages[i] = lists[i]->first;
    for (const Stage *stage = lists[0]->first; stage; stage = stage->next)
        words += (size_t)count * words_in_row(stage);
    TRY(device_buffer_allocate(chain->config->context, (DeviceType){DEVICE_INT64, 1}, words,
                               &chain->list->rows));
    Status status = ALLOCATE(joining.words, words);
    if (status == STATUS_OK)
        status = memory_allocate(&joining.made, lists[0]->last->number + 1, sizeof(Stage *));
    if (status == STATUS_OK)
        status = add_stages(&joining, chain);
    free(joining.words);
    free((void *)joining.made);
    return status;
}
