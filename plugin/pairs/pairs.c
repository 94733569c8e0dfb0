#include "pairs/pairs.h"

#include "base/memory.h"
#include "model/alchemy/perturbation.h"
#include "pairs/layout.h"

#include <stdlib.h>

extern const char pairs_kernel_source[];

enum { SEARCH_TEAMS_PER_UNIT = 24, EXCEPTIONS_PER_THREAD = 2 };

static int group_size(const Pairs *pairs) {
    return pairs->atoms->target->tuning.lanes;
}

static size_t exception_groups(const Pairs *pairs) {
    return groups_for(pairs->exceptions.size, EXCEPTIONS_PER_THREAD * group_size(pairs));
}

void pairs_start_defines(const Pairs *pairs, bool analysis, Defines *defines) {
    defines_start(defines, pairs->atoms->target);
    potential_define(&pairs->potential, defines);
    define_int(defines, "ANALYSIS", analysis);
    define_real(defines, "LIST_RADIUS", pairs->atoms->list_radius);
}

static Status prepare_kernels(const Pairs *pairs, PairKernels *kernels, bool analysis) {
    const Atoms *atoms = pairs->atoms;
    const Target *target = atoms->target;
    const int search_teams = target->precision == PRECISION_DOUBLE || analysis ? 12 : SEARCH_TEAMS_PER_UNIT;
    Defines defines;
    pairs_start_defines(pairs, analysis, &defines);
    define_int(&defines, "DOMAIN_COUNT", target->domain_count);
    define_int(&defines, "OWN_DOMAIN", target->domain);
    define_real(&defines, "SHELLS_PER_NM", SHELL_COUNT / (atoms->list_radius - atoms->cutoff));
    define_int(&defines, "SEGMENT_CAPACITY", SEGMENT_CAPACITY);
    define_int(&defines, "LANES", target->tuning.lanes);
    define_int(&defines, "WARP_PRIMITIVES", target->tuning.warp_primitives);
    define_int(&defines, "PAIR_RESIDENT", analysis ? search_teams : target->tuning.resident_teams);
    define_int(&defines, "SEARCH_RESIDENT", search_teams);
    const KernelName names[] = {{"search_pairs", &kernels->search},
                                {"direct_both", &kernels->both},
                                {analysis ? NULL : "direct_forces", &kernels->forces},
                                {"direct_energy", &kernels->energy},
                                {0}};
    TRY(defines_compile(&defines, pairs_kernel_source, names, &kernels->program));
    const size_t threads =
        ((size_t)atoms->max_clusters + exception_groups(pairs)) * (size_t)group_size(pairs);
    return target_allocate(target, target_wide(target), threads * (analysis ? TALLY_PARTS : 1),
                           &kernels->energies);
}

static Status upload_topology(Pairs *pairs) {
    const Target *target = pairs->atoms->target;
    const Model *model = pairs->model;
    const size_t count = (size_t)model->spec.exception_count;
    const DeviceType word = {DEVICE_INT32, 1};
    TRY(target_allocate(target, word, (size_t)pairs->atoms->count + 1, &pairs->exclusion_starts));
    TRY(target_upload(target, &pairs->exclusion_starts, model->exclusion_starts));
    TRY(target_allocate(target, word, 2 * count, &pairs->exclusions));
    TRY(target_upload(target, &pairs->exclusions, model->exclusions));
    TRY(target_allocate(target, (DeviceType){DEVICE_INT32, 2}, count, &pairs->exception_atoms));
    return target_allocate(target, target_real(target, 4), count, &pairs->exceptions);
}

// Swapped molecules have the same pure exclusions, so those stay where they are.
Status pairs_place_exceptions(const Pairs *pairs) {
    const Model *model = pairs->model;
    int(*ends)[2] = NULL;
    TRY(ALLOCATE(ends, model->spec.exception_count));
    for (int i = 0; i < model->spec.exception_count; i++)
        for (int end = 0; end < 2; end++) {
            const int particle = model->spec.exceptions[i].atoms[end];
            ends[i][end] = model->is_pure_exclusion[i] ? particle : pairs->roster->places[particle];
        }
    const Status status = target_upload(pairs->atoms->target, &pairs->exception_atoms, ends);
    free(ends);
    return status;
}

Status pairs_write_exception(const Pairs *pairs, int exception) {
    const Model *model = pairs->model;
    if (model->is_pure_exclusion[exception])
        return STATUS_OK;
    const Parameters *own = &model->exceptions[exception];
    const bool has_lj =
        own->epsilon > 0 && model_core_of_pair(model, model->spec.exceptions[exception].atoms) == 0;
    const double row[4] = {model->coulomb_constant * own->charge, has_lj ? own->sigma : 0,
                           has_lj ? 4 * own->epsilon : 0};
    return patcher_write(&pairs->roster->atoms->patcher, PATCH_EXCEPTIONS, exception, row);
}

Status pairs_initialize(Pairs *pairs, const Roster *roster, const ListRoom *room) {
    Atoms *atoms = roster->atoms;
    *pairs = (Pairs){.atoms = atoms, .roster = roster, .model = atoms->target->model, .room = room};
    TRY(upload_topology(pairs));
    atoms->patcher.tables[PATCH_EXCEPTIONS] = &pairs->exceptions;
    TRY(potential_initialize(&pairs->potential, atoms->target, atoms->cutoff));
    return prepare_kernels(pairs, &pairs->evaluation, false);
}

void pairs_release(Pairs *pairs) {
    device_buffer_free(&pairs->exclusion_starts);
    device_buffer_free(&pairs->exclusions);
    device_buffer_free(&pairs->exception_atoms);
    device_buffer_free(&pairs->exceptions);
    device_buffer_free(&pairs->evaluation.energies);
    device_buffer_free(&pairs->analysis.energies);
    potential_release(&pairs->potential);
    device_program_destroy(pairs->evaluation.program);
    device_program_destroy(pairs->analysis.program);
    *pairs = (Pairs){0};
}

static Status search(const Pairs *pairs, const PairKernels *kernels, DeviceStream *stream,
                     const Request *request) {
    const Atoms *atoms = pairs->atoms;
    const uint32_t pool_units = (uint32_t)(list_room_capacity(pairs->room) / POOL_UNIT);
    const int forces = request->direct && request->forces, energy = request->direct && request->energy;
    const int most_teams = SEARCH_TEAMS_PER_UNIT * device_info(atoms->target->context)->compute_units;
    const int clusters = atoms_cluster_bound(atoms);
    return DEVICE_LAUNCH(
        kernels->search, stream, (size_t)(clusters < most_teams ? clusters : most_teams), group_size(pairs),
        DEVICE_VALUE(atoms->survey.grid), DEVICE_VALUE(pool_units), DEVICE_VALUE(forces),
        DEVICE_VALUE(energy), DEVICE_BUFFER(atoms->frame), DEVICE_BUFFER(atoms->state),
        DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->lj), DEVICE_BUFFER(atoms->drifts),
        DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(atoms->slot_atoms), DEVICE_BUFFER(atoms->bounds),
        DEVICE_BUFFER(atoms->cluster_columns), DEVICE_BUFFER(atoms->cell_starts),
        DEVICE_BUFFER(atoms->column_starts), DEVICE_BUFFER(pairs->exclusion_starts),
        DEVICE_BUFFER(pairs->exclusions), DEVICE_BUFFER(atoms->domains),
        DEVICE_TABLE(pairs->potential.lj_table), DEVICE_TABLE(pairs->potential.coulomb_table),
        DEVICE_BUFFER(pairs->room->segments), DEVICE_BUFFER(pairs->room->pool), DEVICE_BUFFER(atoms->sums),
        DEVICE_BUFFER(kernels->energies));
}

static Status evaluate(const Pairs *pairs, const PairKernels *kernels, DeviceStream *stream,
                       const Request *request) {
    const Atoms *atoms = pairs->atoms;
    DeviceKernel *with_energy = request->forces ? kernels->both : kernels->energy;
    const int pair_groups = atoms_cluster_bound(atoms);
    const int exception_count = (int)pairs->exceptions.size;
    return DEVICE_LAUNCH(
        request->energy ? with_energy : kernels->forces, stream,
        (size_t)pair_groups + exception_groups(pairs), group_size(pairs), DEVICE_VALUE(pair_groups),
        DEVICE_VALUE(exception_count), DEVICE_BUFFER(atoms->frame), DEVICE_BUFFER(atoms->state),
        DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->lj), DEVICE_BUFFER(atoms->drifts),
        DEVICE_BUFFER(pairs->room->segments), DEVICE_BUFFER(pairs->room->pool),
        DEVICE_BUFFER(atoms->positions), DEVICE_BUFFER(atoms->corrections), DEVICE_BUFFER(atoms->parameters),
        DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(pairs->exception_atoms), DEVICE_BUFFER(pairs->exceptions),
        DEVICE_BUFFER(atoms->domains), DEVICE_TABLE(pairs->potential.lj_table),
        DEVICE_TABLE(pairs->potential.coulomb_table), DEVICE_BUFFER(atoms->sums),
        DEVICE_BUFFER(kernels->energies));
}

Status pairs_search(const Pairs *pairs, DeviceStream *stream, const Request *request) {
    return search(pairs, &pairs->evaluation, stream, request);
}

Status pairs_evaluate(const Pairs *pairs, DeviceStream *stream, const Request *request) {
    return evaluate(pairs, &pairs->evaluation, stream, request);
}

Status pairs_prepare_analysis(Pairs *pairs) {
    return pairs->analysis.energies.size > 0 ? STATUS_OK : prepare_kernels(pairs, &pairs->analysis, true);
}

Status pairs_analyze(const Pairs *pairs, DeviceStream *stream, const Request *request) {
    TRY(search(pairs, &pairs->analysis, stream, request));
    return request->direct ? evaluate(pairs, &pairs->analysis, stream, request) : STATUS_OK;
}
