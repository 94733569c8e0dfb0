#include "nonbonded/displaced/displaced.h"

#include "base/memory.h"
#include "nonbonded/displaced/arguments.h"
#include "pairs/layout.h"
#include "pairs/surroundings.h"

#include <stdlib.h>

extern const KernelFile nonbonded_displaced_displaced_cl;

static const KernelConfig *config_of(const Displaced *displaced) {
    return &displaced->module.runtime->config;
}

static size_t block_count(const Displaced *displaced) {
    return walk_blocks(config_of(displaced), (size_t)displaced->count, 1);
}

static Status send_places(Displaced *displaced) {
    const AtomOrder *order = &displaced->module.runtime->order;
    int *ranks = NULL;
    TRY(ALLOCATE(ranks, order->count + displaced->count));
    int *atoms = ranks + order->count;
    for (int atom = 0; atom < order->count; atom++)
        ranks[atom] = -1;
    for (int rank = 0; rank < displaced->count; rank++) {
        atoms[rank] = order->places[displaced->particles[rank]];
        ranks[atoms[rank]] = rank;
    }
    Status status = config_upload(config_of(displaced), &displaced->ranks, ranks);
    if (status == STATUS_OK)
        status = config_upload(config_of(displaced), &displaced->atoms, atoms);
    free(ranks);
    if (status == STATUS_OK)
        displaced->order_version = order->version;
    return status;
}

static Status clear_sums(Module *module) {
    Displaced *displaced = (Displaced *)module;
    TRY(runtime_clear(module->runtime, &displaced->sums));
    return runtime_clear(module->runtime, &displaced->energies);
}

static Status make_buffers_for_pass(Displaced *displaced) {
    const Atoms *atoms = &displaced->module.runtime->atoms;
    Owner *owner = &displaced->owner;
    TRY(own_buffer(owner, atoms->config, atoms->sorted.type, atoms->sorted.size, &displaced->hollow_sorted));
    TRY(own_buffer(owner, atoms->config, atoms->carried.type, atoms->carried.size,
                   &displaced->hollow_carried));
    return own_buffer(owner, atoms->config, atoms->sums.type, atoms->sums.size, &displaced->sums);
}

// Results are left when OpenMM repeats an evaluation.
static Status prepare(Module *module) {
    Displaced *displaced = (Displaced *)module;
    if (displaced->holds_results) {
        TRY(runtime_clear(module->runtime, &displaced->sums));
        TRY(runtime_clear(module->runtime, &displaced->direct->pass.energies));
    }
    displaced->holds_results = module->task == SHARING_LENDS;
    if (module->task == SHARING_LENDS && displaced->sums.size == 0)
        TRY(make_buffers_for_pass(displaced));
    return module->task && displaced->order_version != module->runtime->order.version ? send_places(displaced)
                                                                                      : STATUS_OK;
}

static Status add_stages(Module *module, Chain *trunk) {
    const Displaced *displaced = (Displaced *)module;
    if (!module->task)
        return STATUS_OK;
    const Direct *direct = displaced->direct;
    const Payload *payload = &direct->particles->payload;
    const Atoms *atoms = payload->atoms;
    Chain chain = chain_branch(trunk, TRACK_SIDE, STAGE_PAIRS);
    return LAUNCH(&chain, displaced->terms, block_count(displaced), WALK_BLOCK, DISPLACED_ARGUMENTS);
}

static Status add_hollowing(const void *owner, Chain *chain) {
    const Displaced *displaced = owner;
    const Payload *payload = &displaced->direct->particles->payload;
    const Atoms *atoms = payload->atoms;
    return LAUNCH(chain, displaced->hollow_out, blocks_for(payload->sorted.size, WALK_BLOCK), WALK_BLOCK,
                  HOLLOW_ARGUMENTS);
}

static Status export_sums(Module *module, Chain *openmm) {
    return module->task ? runtime_export_energy(module->runtime, openmm, &((Displaced *)module)->energies)
                        : STATUS_OK;
}

static const ModuleMethods METHODS = {
    .prepare = prepare, .add_stages = add_stages, .export_sums = export_sums, .clear_sums = clear_sums};

Status displaced_initialize(Displaced *displaced, Runtime *runtime, Direct *direct) {
    displaced->module.methods = &METHODS;
    displaced->direct = direct;
    return runtime_add(runtime, &displaced->module);
}

void displaced_release(Displaced *displaced) {
    runtime_remove(&displaced->module);
    owner_release(&displaced->owner);
}

static Status compile(Displaced *displaced) {
    const Potential *potential = &displaced->direct->potential;
    ProgramText text;
    TRY(program_start(&text, config_of(displaced)));
    define_cutoff(&text, potential->cutoff);
    potential_define(potential, &text);
    define_int(&text, "ANALYSIS", false);
    const KernelName names[] = {
        {"hollow_out", &displaced->hollow_out}, {"displaced_pairs", &displaced->terms}, {0}};
    return own_program(&displaced->owner, &text, &nonbonded_displaced_displaced_cl, names,
                       &displaced->program);
}

Status displaced_set_particles(Displaced *displaced, const int *particles, int count) {
    const KernelConfig *config = config_of(displaced);
    const DeviceType integer = {DEVICE_INT32, 1};
    Owner *owner = &displaced->owner;
    runtime_retire_plans(displaced->module.runtime);
    owner_release(owner);
    displaced->count = count;
    TRY(OWN_COPY(owner, displaced->particles, particles, count));
    TRY(own_buffer(owner, config, integer, (size_t)count, &displaced->atoms));
    TRY(own_buffer(owner, config, integer, (size_t)displaced->module.runtime->atoms.count,
                   &displaced->ranks));
    TRY(own_buffer(owner, config, config_mixed(config), block_count(displaced) * WALK_BLOCK,
                   &displaced->energies));
    TRY(send_places(displaced));
    return compile(displaced);
}

void displaced_select(Displaced *displaced, SharingRole role) {
    displaced->module.task = role;
    if (role != SHARING_LENDS)
        return;
    pair_pass_select_stand_in(&displaced->direct->evaluator,
                              (StandIn){displaced, add_hollowing, &displaced->hollow_sorted,
                                        &displaced->hollow_carried, &displaced->sums});
}

SortedSums displaced_take_results(Displaced *displaced) {
    if (!displaced->holds_results)
        return (SortedSums){0};
    displaced->holds_results = false;
    return (SortedSums){displaced->module.runtime->atoms.slots, displaced->sums,
                        displaced->direct->pass.energies};
}
