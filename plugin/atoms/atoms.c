#include "atoms/atoms.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

extern const char atoms_kernel_source[];

#define NO_CUTOFF 1e14 // nm: past any two atoms, and short of the padding

enum { SORT_PHASES = 4 };

typedef struct Sorter {
    DeviceProgram *program;
    DeviceKernel *set_frame, *import_atoms, *export_forces, *export_energy;
    DeviceKernel *phases[SORT_PHASES]; // or one for all
    DeviceBuffer anchors, links, ranked, cell_counts, cell_heads;
} Sorter;

static Status compile(Atoms *atoms) {
    Sorter *sorter = atoms->sorter;
    Defines defines;
    defines_start(&defines, atoms->target);
    define_real(&defines, "MAX_COORDINATE", MAX_COORDINATE);
    const int fused = atoms->target->tuning.fused_phases;
    const KernelName kernels[] = {{"set_frame", &sorter->set_frame},
                                  {"apply_patches", &atoms->patcher.kernel},
                                  {"export_forces", &sorter->export_forces},
                                  {"export_energy", &sorter->export_energy},
                                  {"sort_atoms", &sorter->phases[0]},
                                  {fused > 1 ? NULL : "import_atoms", &sorter->import_atoms},
                                  {fused ? NULL : "sort_cells", &sorter->phases[1]},
                                  {"sort_ranks", &sorter->phases[2]},
                                  {"sort_blocks", &sorter->phases[3]},
                                  {0}};
    return defines_compile(&defines, atoms_kernel_source, kernels, &sorter->program);
}

static Status allocate(Atoms *atoms) {
    const Target *target = atoms->target;
    Sorter *sorter = atoms->sorter;
    const size_t count = (size_t)atoms->count, clusters = (size_t)atoms->max_clusters;
    const size_t slots = clusters * CLUSTER_SIZE;
    const size_t columns = (size_t)survey_max_columns(atoms->count),
                 cells = (size_t)survey_max_cells(atoms->count) + columns;
    const DeviceType word = {DEVICE_INT32, 1}, words = {DEVICE_INT32, 4}, real4 = target_real(target, 4);
    const DeviceType sum = target->tuning.sums == SUMS_INTEGER ? (DeviceType){DEVICE_INT64, 6} : real4;
    const struct {
        DeviceBuffer *buffer;
        DeviceType type;
        size_t size;
    } wanted[] = {
        {&atoms->frame, word, FRAME_WORDS},
        {&atoms->state, {DEVICE_UINT32, 1}, STATE_WORDS},
        {&atoms->parameters, real4, count},
        {&atoms->slots, word, count},
        {&atoms->domains, word, target->domain_count > 1 ? count : 0},
        {&atoms->slot_atoms, word, slots},
        {&atoms->sorted, real4, slots},
        {&atoms->lj, target_real(target, 2), slots},
        {&atoms->drifts, {DEVICE_FLOAT, 1}, slots},
        {&atoms->sums, sum, slots},
        {&atoms->bounds, real4, 2 * clusters},
        {&atoms->cluster_columns, word, clusters},
        {&atoms->blocks, words, count / BLOCK_SIZE + columns},
        {&atoms->cell_starts, word, cells},
        {&atoms->column_starts, word, columns + 1},
        {&sorter->anchors, real4, count},
        {&sorter->links, words, count},
        {&sorter->ranked, word, count},
        {&sorter->cell_counts, word, cells},
        {&sorter->cell_heads, word, cells},
    };
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
        TRY(target_allocate(target, wanted[i].type, wanted[i].size, wanted[i].buffer));

    // Until the first sort each atom needs some slot of its own.
    int *identity = NULL;
    TRY(ALLOCATE(identity, count));
    for (int atom = 0; atom < atoms->count; atom++)
        identity[atom] = atom;
    const Status status = target_upload(target, &atoms->slots, identity);
    free(identity);
    return status;
}

Status atoms_initialize(Atoms *atoms, const Target *target) {
    const Model *model = target->model;
    atoms->target = target;
    atoms->count = model->spec.particle_count;
    atoms->max_clusters = atoms->count / CLUSTER_SIZE + survey_max_columns(atoms->count);
    atoms->cutoff = model->spec.method == METHOD_NO_CUTOFF ? NO_CUTOFF : fmin(model->spec.cutoff, NO_CUTOFF);
    atoms->list_radius = atoms->cutoff * (1 + target->tuning.buffer_percent / 100.0);
    atoms->charge_bound = atoms->root_c6_bound = 0x1p-40;
    TRY(ALLOCATE(atoms->sorter, 1));
    TRY(allocate(atoms));
    TRY(patcher_initialize(&atoms->patcher, target));
    atoms->patcher.tables[PATCH_PARAMETERS] = &atoms->parameters;
    atoms->patcher.tables[PATCH_HOST_CHARGES] = &atoms->positions;
    return compile(atoms);
}

void atoms_release(Atoms *atoms) {
    Sorter *sorter = atoms->sorter;
    if (!sorter)
        return;
    DeviceBuffer *buffers[] = {&atoms->frame,       &atoms->state,           &atoms->parameters,
                               &atoms->slots,       &atoms->slot_atoms,      &atoms->sorted,
                               &atoms->lj,          &atoms->drifts,          &atoms->sums,
                               &atoms->bounds,      &atoms->cluster_columns, &atoms->blocks,
                               &atoms->cell_starts, &atoms->column_starts,   &sorter->anchors,
                               &sorter->links,      &sorter->ranked,         &sorter->cell_counts,
                               &sorter->cell_heads, &atoms->domains,         NULL};
    for (DeviceBuffer **buffer = buffers; *buffer; buffer++)
        device_buffer_free(*buffer);
    device_program_destroy(sorter->program);
    patcher_release(&atoms->patcher);
    free(sorter);
    atoms->sorter = NULL;
}

Status atoms_download(const Atoms *atoms, float **positions) {
    const Target *target = atoms->target;
    const DeviceCopy copy = {
        .stream = target->stream, .type = target_real(target, 4), .count = (size_t)atoms->count};
    TRY(memory_allocate(positions, copy.count, device_type_bytes(copy.type)));
    const Status status = device_copy_from(&atoms->positions, *positions, copy);
    if (status != STATUS_OK)
        free(*positions);
    else if (target->precision == PRECISION_DOUBLE)
        narrow_in_place(*positions, 4 * copy.count);
    return status;
}

Status atoms_survey(Atoms *atoms, const Box *box) {
    float *positions = NULL;
    TRY(atoms_download(atoms, &positions));
    const Status status =
        survey_atoms(positions, atoms->count, target_is_periodic(atoms->target) ? box : NULL, &atoms->survey);
    free(positions);
    return status;
}

static int column_count(const Atoms *atoms) {
    return atoms->survey.grid.cells[0] * atoms->survey.grid.cells[1];
}

int atoms_cluster_bound(const Atoms *atoms) {
    return atoms->count / CLUSTER_SIZE + column_count(atoms);
}

int atoms_block_bound(const Atoms *atoms) {
    return atoms->count / BLOCK_SIZE + column_count(atoms);
}

Status atoms_set_frame(const Atoms *atoms, DeviceStream *stream, const Box *box, bool rebuild) {
    const Box vectors = target_is_periodic(atoms->target) ? *box : UNIT_BOX;
    Box both[2] = {vectors, box_reciprocal(&vectors)};
    if (atoms->target->precision == PRECISION_SINGLE)
        narrow_in_place(both, 18);
    const DeviceArgument wide_box = {.value = both,
                                     .bytes = 18 * device_type_bytes(target_wide(atoms->target))};
    const int flag = rebuild;
    return DEVICE_LAUNCH(atoms->sorter->set_frame, stream, 1, 1, DEVICE_BUFFER(atoms->frame),
                         DEVICE_BUFFER(atoms->state), wide_box, DEVICE_VALUE(flag));
}

static Status launch_phase(const Atoms *atoms, DeviceKernel *kernel, DeviceStream *stream, size_t groups) {
    const Sorter *sorter = atoms->sorter;
    const float cutoff = (float)atoms->cutoff, list_radius = (float)atoms->list_radius;
    return DEVICE_LAUNCH(
        kernel, stream, groups, BLOCK_SIZE, DEVICE_VALUE(atoms->count), DEVICE_VALUE(atoms->survey.grid),
        DEVICE_VALUE(cutoff), DEVICE_VALUE(list_radius), DEVICE_BUFFER(atoms->frame),
        DEVICE_BUFFER(atoms->state), DEVICE_BUFFER(atoms->positions), DEVICE_BUFFER(atoms->parameters),
        DEVICE_BUFFER(atoms->corrections), DEVICE_BUFFER(sorter->anchors), DEVICE_BUFFER(atoms->sorted),
        DEVICE_BUFFER(atoms->bounds), DEVICE_BUFFER(sorter->links), DEVICE_BUFFER(atoms->blocks),
        DEVICE_BUFFER(sorter->cell_counts), DEVICE_BUFFER(sorter->cell_heads),
        DEVICE_BUFFER(atoms->cell_starts), DEVICE_BUFFER(atoms->column_starts), DEVICE_BUFFER(sorter->ranked),
        DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(atoms->slot_atoms), DEVICE_BUFFER(atoms->cluster_columns),
        DEVICE_BUFFER(atoms->lj), DEVICE_BUFFER(atoms->drifts), DEVICE_BUFFER(atoms->sums));
}

Status atoms_import(const Atoms *atoms, DeviceStream *stream) {
    DeviceKernel *kernel = atoms->sorter->import_atoms; // none where the sort's launch does it
    return kernel ? launch_phase(atoms, kernel, stream, groups_for((size_t)atoms->count, BLOCK_SIZE))
                  : STATUS_OK;
}

Status atoms_sort(const Atoms *atoms, DeviceStream *stream) {
    // Most launches have nothing to do, and that takes less time with few groups.
    const int most = 6 * device_info(atoms->target->context)->compute_units,
              blocks = atoms_block_bound(atoms);
    for (int phase = 0; phase < SORT_PHASES && atoms->sorter->phases[phase]; phase++)
        TRY(launch_phase(atoms, atoms->sorter->phases[phase], stream,
                         (size_t)(blocks < most ? blocks : most)));
    return STATUS_OK;
}

Status atoms_export_forces(const Atoms *atoms, DeviceStream *stream, const DeviceBuffer *forces) {
    const int plane = (int)(forces->size / 3);
    return DEVICE_LAUNCH(atoms->sorter->export_forces, stream, groups_for((size_t)atoms->count, ATOM_GROUP),
                         ATOM_GROUP, DEVICE_VALUE(atoms->count), DEVICE_VALUE(plane),
                         DEVICE_BUFFER(atoms->state), DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(atoms->sums),
                         DEVICE_BUFFER(*forces));
}

Status atoms_export_energy(const Atoms *atoms, DeviceStream *stream, const DeviceBuffer *energies,
                           const DeviceBuffer *host_energies) {
    const int64_t count = (int64_t)energies->size;
    const int threads = (int)(energies->size < host_energies->size ? energies->size : host_energies->size);
    return DEVICE_LAUNCH(atoms->sorter->export_energy, stream, groups_for((size_t)threads, ATOM_GROUP),
                         ATOM_GROUP, DEVICE_VALUE(count), DEVICE_VALUE(threads), DEVICE_BUFFER(*energies),
                         DEVICE_BUFFER(*host_energies));
}
