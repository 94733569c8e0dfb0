// The box and parameters from the host program, and forces and energies to it.

KERNEL void set_frame(GLOBAL Frame *frame, GLOBAL uint *state, WideBox box, int rebuild) {
    frame->box = box;
    Vec vectors[3];
    real size = 0;
    for (int axis = 0; axis < 3; axis++) {
        vectors[axis] =
            vec((real)box.vectors[axis][0], (real)box.vectors[axis][1], (real)box.vectors[axis][2]);
        frame->reciprocal[axis] =
            vec((real)box.reciprocal[axis][0], (real)box.reciprocal[axis][1], (real)box.reciprocal[axis][2]);
        size += (real)box.vectors[axis][axis];
    }
    for (int image = 0; image < IMAGE_COUNT; image++) {
        const Vec along_a = times(vectors[0], (real)(image / 9 - 1));
        const Vec in_plane = plus_times(along_a, vectors[1], (real)(image / 3 % 3 - 1));
        frame->images[image] = with_w(plus_times(in_plane, vectors[2], (real)(image % 3 - 1)), 0);
    }
    frame->margin = REAL(1e-4) + REAL(1e-6) * size;

    // Gershgorin's bound on the least singular value of the map from the list's box to this one.
    Vec mapped[3] = {vec(0, 0, 0), vec(0, 0, 0), vec(0, 0, 0)};
    for (int axis = 0; axis < 3; axis++) {
        const Vec built = frame->built_reciprocal[axis];
        mapped[0] = plus_times(mapped[0], vectors[axis], built.x);
        mapped[1] = plus_times(mapped[1], vectors[axis], built.y);
        mapped[2] = plus_times(mapped[2], vectors[axis], built.z);
    }
    real lowest = FAR_AWAY;
    for (int axis = 0; axis < 3; axis++) {
        const Vec row = mapped[axis];
        lowest = fmin(lowest, inner(row, row) - fabs(inner(row, mapped[(axis + 1) % 3])) -
                                  fabs(inner(row, mapped[(axis + 2) % 3])));
    }
    frame->shrinkage = sqrt(fmax(lowest, (real)0));
    if (rebuild)
        state[STATE_REBUILD] = 1;
}

typedef struct Patch {
    real row[4];
    int table, index;
} Patch;

SIZED_KERNEL(ATOM_GROUP, 1)
void apply_patches(int first, int count, GLOBAL const Patch *RESTRICT patches, GLOBAL real4 *parameters,
                   GLOBAL real4 *exceptions, GLOBAL real4 *sites, GLOBAL real4 *perturbed,
                   GLOBAL real *positions) {
    if (GLOBAL_ID >= count)
        return;
    const Patch patch = patches[first + GLOBAL_ID];
    GLOBAL real4 *rows = patch.table == PATCH_PARAMETERS   ? parameters
                         : patch.table == PATCH_EXCEPTIONS ? exceptions
                         : patch.table == PATCH_SITES      ? sites
                                                           : perturbed;
    if (patch.table == PATCH_HOST_CHARGES)
        positions[4 * (size_t)patch.index + 3] = patch.row[0];
    else
        rows[patch.index] = MAKE(real4, patch.row[0], patch.row[1], patch.row[2], patch.row[3]);
}

// Saturates short of the host's range, which leaves room for its other forces.
FUNCTION int64 to_host_force(real force) {
    return (int64)(limited(force, REAL(-2e9), REAL(2e9)) * FIXED_POINT_SCALE);
}

// Ends an evaluation, and leaves the sums and the state ready for the next.
SIZED_KERNEL(ATOM_GROUP, 8)
void export_forces(int atom_count, int plane, GLOBAL uint *state, GLOBAL const int *RESTRICT slots,
                   GLOBAL ForceSum *sums, GLOBAL int64 *forces) {
    const int atom = GLOBAL_ID;
    if (atom < atom_count) {
        const Vec force = take_force(sums, slots[atom]);
        ATOMIC_ADD_64(forces + atom, to_host_force(force.x));
        ATOMIC_ADD_64(forces + atom + plane, to_host_force(force.y));
        ATOMIC_ADD_64(forces + atom + 2 * plane, to_host_force(force.z));
    }
    if (atom == 0) {
        state[STATE_REBUILD] = state[STATE_OVERFLOW] | state[STATE_NOT_FINITE];
        state[STATE_OVERFLOWS] += state[STATE_OVERFLOW];
        state[STATE_WAS_NOT_FINITE] = state[STATE_NOT_FINITE];
        state[STATE_NOT_FINITE] = state[STATE_RANKS_TAKEN] = state[STATE_MAX_DRIFT] = 0;
    }
}

SIZED_KERNEL(ATOM_GROUP, 8)
void export_energy(int64 count, int host_count, GLOBAL wide *RESTRICT energies, GLOBAL wide *RESTRICT host) {
    if (GLOBAL_ID >= host_count)
        return;
    wide sum = 0;
    for (int64 i = GLOBAL_ID; i < count; i += host_count) {
        sum += energies[i];
        energies[i] = 0;
    }
    host[GLOBAL_ID] += sum;
}
