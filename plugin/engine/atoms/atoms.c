#include "atoms/atoms.h"

#include "atoms/arguments.h"
#include "base/memory.h"
#include "kernel/program.h"

#include <stdlib.h>

extern const KernelFile atoms_launches_cl, atoms_transfer_cl;

enum { SORT_PHASES = 4 };

typedef struct Sorter {
    DeviceProgram *program;
    DeviceKernel *set_box, *import_atoms, *export_results, *export_sums, *mirror_state;
    DeviceKernel *phases[SORT_PHASES]; // or one for all
    DeviceBuffer links, ranked, cell_counts, cell_heads;
} Sorter;

static Status compile(Atoms *atoms) {
    Sorter *sorter = atoms->sorter;
    ProgramText text;
    TRY(program_start(&text, atoms->config));
    define_real(&text, "MAX_COORDINATE", MAX_COORDINATE);
    program_include(&text, &atoms_transfer_cl);
    const int fused = atoms->config->tuning.fused_phases;
    const KernelName kernels[] = {{"set_box", &sorter->set_box},
                                  {"scatter_rows", &atoms->scatter_rows},
                                  {"carry_payload", &atoms->carry_payload},
                                  {"lend_weights", &atoms->lend_weights},
                                  {"export_results", &sorter->export_results},
                                  {"export_sums", &sorter->export_sums},
                                  {"mirror_state", &sorter->mirror_state},
                                  {"sort_atoms", &sorter->phases[0]},
                                  {fused > 1 ? NULL : "import_atoms", &sorter->import_atoms},
                                  {fused ? NULL : "sort_cells", &sorter->phases[1]},
                                  {"sort_ranks", &sorter->phases[2]},
                                  {"sort_superclusters", &sorter->phases[3]},
                                  {0}};
    return own_program(&atoms->owner, &text, &atoms_launches_cl, kernels, &sorter->program);
}

static Status allocate(Atoms *atoms) {
    const KernelConfig *config = atoms->config;
    Sorter *sorter = atoms->sorter;
    const size_t count = (size_t)atoms->count, clusters = (size_t)atoms->max_clusters;
    const size_t slots = clusters * CLUSTER_SIZE;
    const size_t columns = (size_t)grid_max_columns(atoms->count),
                 cells = (size_t)grid_max_cells(atoms->count) + columns;
    const DeviceType word = {DEVICE_INT32, 1}, words = {DEVICE_INT32, 4}, real4 = config_real(config, 4);
    const struct {
        DeviceBuffer *buffer;
        DeviceType type;
        size_t size;
    } wanted[] = {
        {&atoms->box, word, DEVICE_BOX_WORDS},
        {&atoms->state, {DEVICE_UINT32, 1}, STATE_WORDS},
        {&atoms->slots, word, count},
        {&atoms->domains, word, config->domain_count > 1 ? count : 0},
        {&atoms->slot_atoms, word, slots},
        {&atoms->sorted, real4, slots},
        {&atoms->carried, config_real(config, 2), slots},
        {&atoms->displacements, {DEVICE_FLOAT, 1}, slots},
        {&atoms->sums, config_force_sum(config), slots},
        {&atoms->bounds, real4, 2 * clusters},
        {&atoms->cluster_columns, word, clusters},
        {&atoms->superclusters, words, count / SUPERCLUSTER_SIZE + columns},
        {&atoms->cell_starts, word, cells},
        {&atoms->column_starts, word, columns + 1},
        {&atoms->anchors, real4, count},
        {&sorter->links, words, count},
        {&sorter->ranked, word, count},
        {&sorter->cell_counts, word, cells},
        {&sorter->cell_heads, word, cells},
    };
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        TRY(own_buffer(&atoms->owner, config, wanted[i].type, wanted[i].size, wanted[i].buffer));

    // Until the first sort each atom needs some slot of its own.
    int *identity = NULL;
    TRY(ALLOCATE(identity, count));
    for (int atom = 0; atom < atoms->count; atom++)
        identity[atom] = atom;
    const Status status = config_upload(config, &atoms->slots, identity);
    free(identity);
    return status;
}

Status atoms_initialize(Atoms *atoms, const KernelConfig *config, int count) {
    atoms->config = config;
    atoms->count = count;
    atoms->max_clusters = count / CLUSTER_SIZE + grid_max_columns(count);
    TRY(OWN_ARRAY(&atoms->owner, atoms->sorter, 1));
    TRY(allocate(atoms));
    return compile(atoms);
}

Status atoms_extend_state(Atoms *atoms, int words) {
    if ((size_t)words <= atoms->state.size)
        return STATUS_OK;
    const DeviceCopy copy = {
        .stream = atoms->config->stream, .type = atoms->state.type, .count = atoms->state.size};
    uint32_t *contents = NULL;
    TRY(ALLOCATE(contents, words));
    Status status = device_copy_from(&atoms->state, contents, copy);
    if (status == STATUS_OK)
        status = device_buffer_reallocate(&atoms->state, (size_t)words, NULL);
    if (status == STATUS_OK)
        status = config_upload(atoms->config, &atoms->state, contents);
    free(contents);
    return status;
}

// A kernel is done several microseconds sooner than a copy, which goes through another engine.
Status atoms_send_state(const Atoms *atoms, const DevicePinned *host) {
    const DeviceBuffer *state = &atoms->state, mirror = device_pinned_map(host, state->type);
    Chain now = chain_now(atoms->config, atoms->config->stream);
    if (mirror.size > 0)
        return LAUNCH(&now, atoms->sorter->mirror_state, blocks_for(state->size, ATOM_BLOCK), ATOM_BLOCK,
                      MIRROR_STATE_ARGUMENTS);
    const DeviceCopy copy = {
        .stream = now.stream, .type = state->type, .count = state->size, .asynchronous = true};
    return device_copy_from(state, host->data, copy);
}

Status atoms_download(const Atoms *atoms, float **positions) {
    const KernelConfig *config = atoms->config;
    const DeviceCopy copy = {
        .stream = config->stream, .type = config_real(config, 4), .count = (size_t)atoms->count};
    TRY(memory_allocate(positions, copy.count, device_type_bytes(copy.type)));
    const Status status = device_copy_from(&atoms->positions, *positions, copy);
    if (status != STATUS_OK)
        free(*positions);
    else if (config->precision == PRECISION_DOUBLE)
        narrow_in_place(*positions, 4 * copy.count);
    return status;
}

Status atoms_fit_grid(Atoms *atoms, const Box *box) {
    float *positions = NULL;
    TRY(atoms_download(atoms, &positions));
    const Status status =
        grid_fit_atoms(positions, atoms->count, atoms->config->is_periodic ? box : NULL, &atoms->fit);
    free(positions);
    return status;
}

static int column_count(const Atoms *atoms) {
    return atoms->fit.grid.cells[0] * atoms->fit.grid.cells[1];
}

int atoms_cluster_bound(const Atoms *atoms) {
    return atoms->count / CLUSTER_SIZE + column_count(atoms);
}

int atoms_supercluster_bound(const Atoms *atoms) {
    return atoms->count / SUPERCLUSTER_SIZE + column_count(atoms);
}

size_t atoms_slot_blocks(const Atoms *atoms) {
    return blocks_for((size_t)atoms_cluster_bound(atoms) * CLUSTER_SIZE, ATOM_BLOCK);
}

Status atoms_set_box(const Atoms *atoms, Chain *chain, const Box *box, bool rebuild) {
    const Box vectors = atoms->config->is_periodic ? *box : UNIT_BOX;
    Box both[2] = {vectors, box_reciprocal(&vectors)};
    const DeviceArgument exact = as_mixed(atoms->config, both, 18);
    return LAUNCH(chain, atoms->sorter->set_box, 1, 1, SET_BOX_ARGUMENTS);
}

static Status add_phase(const Atoms *atoms, Chain *chain, DeviceKernel *kernel, size_t blocks, bool imports) {
    const Sorter *sorter = atoms->sorter;
    const DeviceBuffer none = {0}, *rows = atoms->leading_rows ? atoms->leading_rows : &none;
    return LAUNCH(chain, kernel, blocks, SUPERCLUSTER_SIZE, SORT_ARGUMENTS);
}

Status atoms_add_stages(const Atoms *atoms, Chain *chain, bool imports) {
    const Sorter *sorter = atoms->sorter;
    chain->kind = STAGE_COPIES;
    if (imports && sorter->import_atoms) // or else the sort's launch does it
        TRY(add_phase(atoms, chain, sorter->import_atoms, blocks_for((size_t)atoms->count, SUPERCLUSTER_SIZE),
                      true));
    // Most launches have nothing to do, and that takes less time with few blocks.
    const int most = SORT_RESIDENT * device_info(atoms->config->context)->compute_units,
              superclusters = atoms_supercluster_bound(atoms);
    chain->kind = STAGE_SORT;
    for (int phase = 0; phase < SORT_PHASES && sorter->phases[phase]; phase++)
        TRY(add_phase(atoms, chain, sorter->phases[phase],
                      (size_t)(superclusters < most ? superclusters : most), imports));
    return STATUS_OK;
}

Status atoms_export_results(const Atoms *atoms, Chain *chain, const DeviceBuffer *forces,
                            const EnergyExport *energies) {
    size_t rows = 0;
    for (int i = 0; i < energies->count; i++)
        rows = energies->from[i].size > rows ? energies->from[i].size : rows;
    rows += rows == 0 && energies->to.size > 0; // for a NaN
    rows = rows < energies->to.size ? rows : energies->to.size;
    const size_t threads = rows > (size_t)atoms->count ? rows : (size_t)atoms->count;
    return LAUNCH(chain, atoms->sorter->export_results, blocks_for(threads, ATOM_BLOCK), ATOM_BLOCK,
                  EXPORT_RESULTS_ARGUMENTS);
}

Status atoms_export_sums(const Atoms *atoms, Chain *chain, SumColumn from, SumColumn to) {
    const size_t count = from.buffer->size / (size_t)from.columns,
                 rows = to.buffer->size / (size_t)to.columns;
    const size_t threads = count < rows ? count : rows;
    return LAUNCH(chain, atoms->sorter->export_sums, blocks_for(threads, ATOM_BLOCK), ATOM_BLOCK,
                  EXPORT_SUMS_ARGUMENTS);
}
