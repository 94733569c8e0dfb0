// The box and parameters from OpenMM, and forces and energies to it.
#include "atoms/arguments.h"
#include "atoms/device_box.cl"
#include "atoms/evaluation_end.cl"
#include "atoms/payload.cl"
#include "kernel/sums.cl"

// One thread does all of it.
KERNEL void set_box(PARAMETERS(SET_BOX_ARGUMENTS)) {
    AWAIT_INPUTS();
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
        request_rebuild(state);
}

SIZED_KERNEL(ATOM_BLOCK, 1)
void mirror_state(PARAMETERS(MIRROR_STATE_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (GLOBAL_ID < count)
        mirror[GLOBAL_ID] = state[GLOBAL_ID];
}

// OpenMM's kernels may be reading the rest of the row.
FUNCTION void store_last(GLOBAL real4 *row, real value) {
    ((GLOBAL real *)row)[3] = value;
}

typedef struct ScatteredRow {
    real values[4];
    int table, index; // SCATTER_TABLES is added to the table for the last value alone
} ScatteredRow;

// A thread writes one changed row of parameters to its table.
SIZED_KERNEL(ATOM_BLOCK, 1)
void scatter_rows(PARAMETERS(SCATTER_ARGUMENTS)) {
    AWAIT_INPUTS();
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

// A thread fills one slot of a force's own sorted arrays.
SIZED_KERNEL(ATOM_BLOCK, 8)
void carry_payload(PARAMETERS(CARRY_PAYLOAD_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int slot = GLOBAL_ID;
    if (state[STATE_NOT_FINITE] || slot >= (int)state[STATE_CLUSTERS] * CLUSTER_SIZE)
        return;
    const real4 row = row_of(rows, slot_atoms[slot]);
    sorted[slot] = with_w(xyz(positions[slot]), row.x);
    carried[slot] = MAKE(real2, row.y, row.z);
}

// A thread writes one atom's weight to the fourth component of its position.
SIZED_KERNEL(ATOM_BLOCK, 8)
void lend_weights(PARAMETERS(LEND_WEIGHTS_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (GLOBAL_ID < atom_count)
        store_last(positions + GLOBAL_ID, rows[GLOBAL_ID].x);
}

FUNCTION mixed take_sum(GLOBAL mixed *RESTRICT partial, int64 first, int64 end, int64 stride) {
    mixed sum = 0;
    NO_UNROLL for (int64 i = first; i < end; i += stride) {
        const mixed value = partial[i];
        sum += value;
        if (value != 0) // as in take_force
            partial[i] = 0;
    }
    return sum;
}

// A thread takes one atom's force and one row of the energies, and leaves them ready for the next evaluation.
// After a coordinate that is not finite, the energy and its derivatives are NaN. OpenMM's forces are
// integers, so they all get a value that nobody could take for a result.
SIZED_KERNEL(ATOM_BLOCK, 8)
void export_results(PARAMETERS(EXPORT_RESULTS_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int atom = GLOBAL_ID;
    const bool is_finite = !state[STATE_NOT_FINITE];
    if (atom < atom_count) {
        const real3 sum = take_force(sums, slots[atom]);
        const real3 force = is_finite ? sum : make_real3(FAR_AWAY, FAR_AWAY, FAR_AWAY);
        if (force.x != 0 || force.y != 0 || force.z != 0) { // as it is not after the energy alone
            ATOMIC_ADD_64(forces + atom, to_openmm_force(force.x));
            ATOMIC_ADD_64(forces + atom + plane, to_openmm_force(force.y));
            ATOMIC_ADD_64(forces + atom + 2 * plane, to_openmm_force(force.z));
        }
    }
    if (GLOBAL_ID < rows)
        openmm_energies[GLOBAL_ID] +=
            take_sum(energies0, GLOBAL_ID, count0, rows) + take_sum(energies1, GLOBAL_ID, count1, rows) +
            take_sum(energies2, GLOBAL_ID, count2, rows) + take_sum(energies3, GLOBAL_ID, count3, rows);
    if (atom > 0)
        return;
    if (!is_finite && rows > 0)
        openmm_energies[0] = QUIET_NAN;
    for (int column = 0; !is_finite && column < derivative_columns; column++)
        derivatives[column] = QUIET_NAN;
    end_evaluation(state);
}

// A thread adds its share of one column of partial sums to one row of OpenMM's.
SIZED_KERNEL(ATOM_BLOCK, 8)
void export_sums(PARAMETERS(EXPORT_SUMS_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (GLOBAL_ID >= to_count)
        return;
    to[(int64)GLOBAL_ID * to_step + to_first] +=
        take_sum(partial, (int64)GLOBAL_ID * step + first, count * step, (int64)to_count * step);
}
