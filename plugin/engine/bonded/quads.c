#include "bonded/quads.h"

#include "bonded/arguments.h"
#include "bonded/outputs.h"
#include "bonded/packing.h"

#include <string.h>

extern const KernelFile bonded_bonded_cl;

// More runs would take more atomics, and longer ones would leave most threads waiting. With an odd length,
// neighbouring runs start in different banks.
enum { PART_CORNERS = BONDED_BLOCK * CORNERS, LONGEST_RUN = 9 };

// The table as the device gets it.
typedef struct Table {
    int (*atoms)[CORNERS], (*rows)[4], (*links)[4], (*runs)[2];
    int *run_starts;
    int *latest_runs; // of each atom, plus one
} Table;

// Gives each of a part's corners its place. Those without an atom come after all runs.
static void place_corners(const Table *table, size_t part) {
    int(*atoms)[CORNERS] = table->atoms + part * BONDED_BLOCK;
    int(*links)[4] = table->links + part * BONDED_BLOCK;
    const int first = table->run_starts[part];
    int end = first, corner_runs[PART_CORNERS], next_places[PART_CORNERS] = {0}, free_place = 0;
    for (int i = 0; i < PART_CORNERS; i++) {
        const int atom = atoms[i / CORNERS][i % CORNERS];
        corner_runs[i] = -1;
        if (atom < 0)
            continue;
        int *latest = &table->latest_runs[atom];
        if (*latest <= first || table->runs[*latest - 1][1] == LONGEST_RUN) {
            table->runs[end][0] = atom;
            *latest = ++end;
        }
        table->runs[*latest - 1][1]++;
        corner_runs[i] = *latest - 1 - first;
    }
    for (int run = first; run < end; run++) {
        next_places[run - first] = free_place;
        free_place += table->runs[run][1];
        table->runs[run][1] = next_places[run - first] | free_place << PLACE_BITS;
    }
    for (int i = 0; i < PART_CORNERS; i++) {
        const int corner = i % CORNERS,
                  place = corner_runs[i] < 0 ? free_place++ : next_places[corner_runs[i]]++;
        links[i / CORNERS][corner / 2] |= place << corner % 2 * PLACE_BITS;
    }
    table->run_starts[part + 1] = end;
}

static void fill_table(const Table *table, const Quad *packed, size_t count, size_t parts) {
    memset(table->atoms, -1, parts * BONDED_BLOCK * sizeof *table->atoms);
    memset(table->rows, -1, parts * BONDED_BLOCK * sizeof *table->rows);
    for (size_t i = 0; i < count; i++) {
        memcpy(table->atoms[i], packed[i].atoms, sizeof packed[i].atoms);
        memcpy(table->rows[i], packed[i].rows, sizeof packed[i].rows);
        table->links[i][2] = packed[i].settings;
        table->links[i][3] = packed[i].pairs;
    }
    for (size_t part = 0; part < parts; part++)
        place_corners(table, part);
}

static Status make(Quads *quads, Owner *scratch, const Runtime *runtime, Interactions terms,
                   Interactions pairs) {
    Quad *packed = NULL;
    size_t count = 0;
    TRY(pack_quads(scratch, terms, pairs, &packed, &count));
    const size_t parts = blocks_for(count, BONDED_BLOCK), padded = parts * BONDED_BLOCK;
    if (parts > INT32_MAX / PART_CORNERS)
        return status_fail(STATUS_LIMIT, "there are too many bonded terms and exceptions");
    Table table = {0};
    TRY(OWN_ARRAY(scratch, table.atoms, padded));
    TRY(OWN_ARRAY(scratch, table.rows, padded));
    TRY(OWN_ARRAY(scratch, table.links, padded));
    TRY(OWN_ARRAY(scratch, table.runs, padded * CORNERS));
    TRY(OWN_ARRAY(scratch, table.run_starts, parts + 1));
    TRY(OWN_ARRAY(scratch, table.latest_runs, runtime->setup.atom_count));
    fill_table(&table, packed, count, parts);

    const KernelConfig *config = &runtime->config;
    const DeviceType four = {DEVICE_INT32, 4}, two = {DEVICE_INT32, 2}, one = {DEVICE_INT32, 1};
    TRY(own_upload(&quads->owner, config, four, padded, table.atoms, &quads->atoms));
    TRY(own_upload(&quads->owner, config, four, padded, table.rows, &quads->rows));
    TRY(own_upload(&quads->owner, config, four, padded, table.links, &quads->links));
    TRY(own_upload(&quads->owner, config, two, (size_t)table.run_starts[parts], table.runs, &quads->runs));
    return own_upload(&quads->owner, config, one, parts + 1, table.run_starts, &quads->run_starts);
}

Status quads_make(Quads *quads, const Runtime *runtime, Interactions terms, Interactions pairs) {
    if (quads->run_starts.size > 0)
        return STATUS_OK;
    Owner scratch = {0};
    const Status status = make(quads, &scratch, runtime, terms, pairs);
    owner_release(&scratch);
    if (status != STATUS_OK)
        quads_release(quads);
    return status;
}

void quads_release(Quads *quads) {
    owner_release(&quads->owner);
    *quads = (Quads){0};
}

Status quads_compile(Owner *owner, ProgramText *text, bool has_pairs, DeviceProgram **program,
                     DeviceKernel **kernel) {
    define_int(text, "HAS_PAIRS", has_pairs);
    const KernelName kernels[] = {{"add_bonded", kernel}, {0}};
    TRY(own_program(owner, text, &bonded_bonded_cl, kernels, program));
    device_kernel_yield(*kernel); // it would hold up the pairs, which take longer
    return STATUS_OK;
}

Status quads_launch(const Quads *quads, const Runtime *runtime, const QuadJob *job, Chain *chain) {
    const OpenMMBuffers *openmm = &runtime->buffers;
    const int outputs = outputs_of(&runtime->evaluation, &job->sums);
    const size_t wanted = quads_parts(quads);
    if (outputs == 0 || wanted == 0)
        return STATUS_OK;
    const size_t most =
        outputs & ADDS_ENERGY ? job->energies.size / (size_t)job->energy_columns / BONDED_BLOCK : wanted;
    if (most == 0)
        return status_fail(STATUS_LIMIT, "the energy buffer has fewer than %d places", BONDED_BLOCK);
    const Launch launch = {job->kernel,
                           wanted < most ? wanted : most,
                           BONDED_BLOCK,
                           {ARGUMENTS(BONDED_ARGUMENTS), job->pair_arguments}};
    return chain_launch(chain, launch);
}
