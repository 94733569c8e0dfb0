#include "bonded/box_rows.h"

#include "base/memory.h"
#include "bonded/arguments.h"
#include "kernel/program.h"
#include "kernel/stages.h"

#include <stdlib.h>

extern const KernelFile bonded_box_rows_cl;

struct BoxRows {
    const KernelConfig *config;
    DeviceBuffer buffer;
    Box sent; // zero at first, as no box is
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status compile(BoxRows *rows) {
    ProgramText text;
    TRY(program_start(&text, rows->config));
    const KernelName kernels[] = {{"set_box_rows", &rows->kernel}, {0}};
    return program_compile(&text, &bonded_box_rows_cl, kernels, &rows->program);
}

Status box_rows_create(const KernelConfig *config, const DeviceBuffer *buffer, BoxRows **rows) {
    TRY(device_buffer_check(buffer, config_real(config, 4), BOX_ROWS));
    TRY(ALLOCATE(*rows, 1));
    **rows = (BoxRows){.config = config, .buffer = *buffer};
    return STATUS_OK;
}

void box_rows_destroy(BoxRows *rows) {
    if (rows)
        device_program_destroy(rows->program);
    free(rows);
}

Status box_rows_follow(BoxRows *rows, const Box *box) {
    if (boxes_are_equal(box, &rows->sent))
        return STATUS_OK;
    if (!rows->program)
        TRY(compile(rows));
    double values[BOX_ROWS][3];
    for (int axis = 0; axis < 3; axis++) {
        values[BOX_DIAGONAL][axis] = box->vectors[axis][axis];
        values[BOX_INVERSE_DIAGONAL][axis] = 1 / box->vectors[axis][axis];
        for (int vector = 0; vector < 3; vector++)
            values[BOX_FIRST_VECTOR + vector][axis] = box->vectors[vector][axis];
    }
    Chain openmm = chain_now(rows->config, rows->config->stream);
    TRY(LAUNCH(&openmm, rows->kernel, 1, 1, BOX_ROWS_ARGUMENTS));
    rows->sent = *box;
    return STATUS_OK;
}
