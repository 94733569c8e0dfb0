// The box and parameters from OpenMM, and forces and energies to it.
#include "atoms/arguments.h"
#include "atoms/device_box.cl"
#include "atoms/evaluation_end.cl"
#include "atoms/payload.cl"
#include "kernel/sums.cl"

KERNEL void set_box(PARAMETERS(SET_BOX_ARGUMENTS)) {
    box->exact = exact;
    real3 vectors[3];
    real size = 0;
    for (int axis = 0; axis < 3; axis++) {
        vectors[axis] = make_real3((real)exact.vectors[axis][0], (real)exact.vectors[axis][1],
                                   (real)exact.vectors[axis][2]);
        box->reciprocal[axis] = make_real3((real)exact.reciprocal[axis][0], (real)exact.reciprocal[axis][1],
                                           (real)exact.reciprocal[axis][2]);
        size += (real)exact.vectors[axis][axis];
    }
    for (int image = 0; image < IMAGE_COUNT; image++) {
        const real3 along_a = times(vectors[0], (real)(image / 9 - 1));
        const real3 in_plane = plus_times(along_a, vectors[1], (real)(image / 3 % 3 - 1));
        box->images[image] = with_w(plus_times(in_plane, vectors[2], (real)(image % 3 - 1)), 0);
    }
    box->margin = REAL(1e-4) + REAL(1e-6) * size;

    // Gershgorin's bound on the least singular value of the map from the list's box to this one.
    real3 mapped[3] = {make_real3(0, 0, 0), make_real3(0, 0, 0), make_real3(0, 0, 0)};
    for (int axis = 0; axis < 3; axis++) {
        const real3 built = box->built_reciprocal[axis];
        mapped[0] = plus_times(mapped[0], vectors[axis], built.x);
        mapped[1] = plus_times(mapped[1], vectors[axis], built.y);
        mapped[2] = plus_times(mapped[2], vectors[axis], built.z);
    }
    real lowest = FAR_AWAY;
    for (int axis = 0; axis < 3; axis++) {
        const real3 row = mapped[axis];
        lowest = fmin(lowest, dot3(row, row) - fabs(dot3(row, mapped[(axis + 1) % 3])) -
                                  fabs(dot3(row, mapped[(axis + 2) % 3])));
    }
    box->shrinkage = sqrt(fmax(lowest, (real)0));
    if (rebuild)
        state[STATE_REBUILD] = 1;
}

// The host's kernels may be reading the rest of the row.
FUNCTION void store_last(GLOBAL real4 *row, real value) {
    ((GLOBAL real *)row)[3] = value;
}

typedef struct ScatteredRow {
    real values[4];
    int table, index; // SCATTER_TABLES is added to the table for the last value alone
} ScatteredRow;

SIZED_KERNEL(ATOM_BLOCK, 1)
void scatter_rows(PARAMETERS(SCATTER_ARGUMENTS)) {
    if (GLOBAL_ID >= count)
        return;
    const ScatteredRow row = rows[first + GLOBAL_ID];
    const int number = row.table % SCATTER_TABLES;
    GLOBAL real4 *table = number == 0 ? table0 : number == 1 ? table1 : number == 2 ? table2 : table3;
    if (row.table >= SCATTER_TABLES)
        store_last(table + row.index, row.values[3]);
    else
        table[row.index] = MAKE(real4, row.values[0], row.values[1], row.values[2], row.values[3]);
}

SIZED_KERNEL(ATOM_BLOCK, 8)
void carry_payload(PARAMETERS(CARRY_PAYLOAD_ARGUMENTS)) {
    const int slot = GLOBAL_ID;
    if (state[STATE_NOT_FINITE] || slot >= (int)state[STATE_CLUSTERS] * CLUSTER_SIZE)
        return;
    const real4 row = row_of(rows, slot_atoms[slot]);
    sorted[slot] = with_w(xyz(positions[slot]), row.x);
    carried[slot] = MAKE(real2, row.y, row.z);
}

SIZED_KERNEL(ATOM_BLOCK, 8)
void lend_weights(PARAMETERS(LEND_WEIGHTS_ARGUMENTS)) {
    if (GLOBAL_ID < atom_count)
        store_last(positions + GLOBAL_ID, rows[GLOBAL_ID].x);
}

// Saturates short of the host's range, which leaves room for its other forces.
FUNCTION int64 to_openmm_force(real force) {
    return (int64)(clamped(force, REAL(-2e9), REAL(2e9)) * FIXED_POINT_SCALE);
}

FUNCTION mixed take_sum(GLOBAL mixed *RESTRICT partial, int64 first, int64 end, int64 stride) {
    mixed sum = 0;
    for (int64 i = first; i < end; i += stride) {
        sum += partial[i];
        partial[i] = 0;
    }
    return sum;
}

// Leaves the sums and the state ready for the next evaluation.
SIZED_KERNEL(ATOM_BLOCK, 8)
void export_results(PARAMETERS(EXPORT_RESULTS_ARGUMENTS)) {
    const int atom = GLOBAL_ID;
    if (atom < atom_count) {
        const real3 force = take_force(sums, slots[atom]);
        if (force.x != 0 || force.y != 0 || force.z != 0) { // as it is not after the energy alone
            ATOMIC_ADD_64(forces + atom, to_openmm_force(force.x));
            ATOMIC_ADD_64(forces + atom + plane, to_openmm_force(force.y));
            ATOMIC_ADD_64(forces + atom + 2 * plane, to_openmm_force(force.z));
        }
    }
    if (GLOBAL_ID < rows)
        host_energies[GLOBAL_ID] +=
            take_sum(energies0, GLOBAL_ID, count0, rows) + take_sum(energies1, GLOBAL_ID, count1, rows) +
            take_sum(energies2, GLOBAL_ID, count2, rows) + take_sum(energies3, GLOBAL_ID, count3, rows);
    if (atom == 0)
        end_evaluation(state);
}

SIZED_KERNEL(ATOM_BLOCK, 8)
void export_sums(PARAMETERS(EXPORT_SUMS_ARGUMENTS)) {
    if (GLOBAL_ID >= host_count)
        return;
    host[(int64)GLOBAL_ID * host_step + host_first] +=
        take_sum(partial, (int64)GLOBAL_ID * step + first, count * step, (int64)host_count * step);
}
