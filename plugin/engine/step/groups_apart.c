#include "step/groups_apart.h"

#include "base/memory.h"
#include "bonded/layout.h"
#include "kernel/owned.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <stdlib.h>

extern const KernelFile step_groups_apart_cl;

enum { ENERGY_BLOCKS_PER_UNIT = 2 };

struct GroupsApart {
    Module module; // its task is the mask
    Stepper *stepper;
    Bonded *bonded;
    const DeviceBuffer *kept;
    Owner owner;
    DeviceBuffer sums, energies, partial_sums;
    DeviceProgram *program;
    DeviceKernel *keep;
};

static Status add_unsorted(Module *module, Chain *chain) {
    GroupsApart *apart = (GroupsApart *)module;
    if (module->task == 0)
        return STATUS_OK;
    const size_t for_atoms = blocks_for(apart->sums.size, TOTAL_BLOCK),
                 for_energies = apart->partial_sums.size;
    TRY(bonded_add_terms(apart->bonded, module->task, &apart->sums, &apart->energies, chain));
    TRY(LAUNCH(chain, apart->keep, for_atoms + for_energies, TOTAL_BLOCK, KEEP_ARGUMENTS));
    return stepper_add_sum(apart->stepper, &apart->partial_sums, SCALAR_OF_GROUPS_APART, chain);
}

static const ModuleMethods METHODS = {.add_unsorted = add_unsorted};

static Status initialize(GroupsApart *apart) {
    Runtime *runtime = apart->stepper->runtime;
    const KernelConfig *config = &apart->stepper->config;
    const size_t energies =
        (size_t)device_info(config->context)->compute_units * ENERGY_BLOCKS_PER_UNIT * BONDED_BLOCK;
    TRY(own_buffer(&apart->owner, config, config_force_sum(config), (size_t)runtime->setup.atom_count,
                   &apart->sums));
    TRY(own_buffer(&apart->owner, config, config_mixed(config), energies, &apart->energies));
    TRY(own_buffer(&apart->owner, config, config_mixed(config), blocks_to_sum(energies),
                   &apart->partial_sums));
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"keep_results", &apart->keep}, {0}};
    TRY(own_program(&apart->owner, &text, &step_groups_apart_cl, kernels, &apart->program));
    return runtime_add(runtime, &apart->module);
}

Status groups_apart_create(Stepper *stepper, Bonded *bonded, GroupsApart **apart) {
    TRY(ALLOCATE(*apart, 1));
    **apart = (GroupsApart){.module = {.methods = &METHODS}, .stepper = stepper, .bonded = bonded};
    const Status status = initialize(*apart);
    if (status != STATUS_OK) {
        groups_apart_destroy(*apart);
        *apart = NULL;
    }
    return status;
}

void groups_apart_destroy(GroupsApart *apart) {
    if (!apart)
        return;
    runtime_remove(&apart->module);
    owner_release(&apart->owner);
    free(apart);
}

void groups_apart_select(GroupsApart *apart, unsigned force_groups, const DeviceBuffer *kept) {
    if (apart->kept != kept)
        runtime_forget_plans(apart->module.runtime);
    apart->module.task = force_groups;
    apart->kept = kept;
}
