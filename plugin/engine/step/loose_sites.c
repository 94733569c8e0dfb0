#include "step/loose_sites.h"

#include "kernel/stages.h"
#include "step/arguments.h"

#include <string.h>

extern const KernelFile step_loose_sites_cl;

enum { BOX_ROWS = 6, ROW_WORDS = sizeof(SiteRow) / sizeof(int) };

Status loose_sites_compile(LooseSites *sites, Owner *owner, ProgramText *text) {
    const KernelName kernels[] = {
        {"pass_site_forces", &sites->pass_forces}, {"place_sites", &sites->place}, {0}};
    return own_program(owner, text, &step_loose_sites_cl, kernels, &sites->program);
}

Status loose_sites_upload(LooseSites *sites, Owner *owner, const KernelConfig *config,
                          const SiteTable *table) {
    const size_t count = (size_t)table->count, parent_count = (size_t)table->parent_count;
    const DeviceType row = config_mixed4(config);
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 1}, ROW_WORDS * count, table->rows,
                   &sites->rows));
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 2}, parent_count, table->parents,
                   &sites->parents));
    TRY(own_buffer(owner, config, row, 3 * count, &sites->numbers));
    TRY(own_buffer(owner, config, row, parent_count, &sites->weights));
    TRY(own_buffer(owner, config, row, count, &sites->passed));
    if (table->needs_box)
        TRY(own_buffer(owner, config, row, BOX_ROWS, &sites->box));
    TRY(upload_reals(&sites->numbers, config->stream, 0, 3 * count, table->numbers));
    return upload_reals(&sites->weights, config->stream, 0, parent_count, table->weights);
}

Status loose_sites_set_box(LooseSites *sites, const KernelConfig *config, const Box *box) {
    if (sites->box.size == 0 || boxes_are_equal(box, &sites->sent_box))
        return STATUS_OK;
    const Box reciprocal = box_reciprocal(box);
    double rows[BOX_ROWS][4] = {0};
    for (int axis = 0; axis < 3; axis++) {
        memcpy(rows[axis], box->vectors[axis], sizeof box->vectors[axis]);
        memcpy(rows[3 + axis], reciprocal.vectors[axis], sizeof reciprocal.vectors[axis]);
    }
    TRY(upload_reals(&sites->box, config->stream, 0, BOX_ROWS, rows));
    sites->sent_box = *box;
    return STATUS_OK;
}

Status loose_sites_add(const LooseSites *sites, DeviceKernel *kernel, const Argument *of_update,
                       Chain *chain) {
    if (sites->passed.size == 0)
        return STATUS_OK;
    return chain_launch(chain, (Launch){kernel,
                                        blocks_for(sites->passed.size, SITE_BLOCK),
                                        SITE_BLOCK,
                                        {of_update, ARGUMENTS(SITE_ARGUMENTS)}});
}
