// Spreading and gathering for a System so small that its superclusters would leave most of the device idle.
// Several threads share an atom, and use the mesh itself.
#include "nonbonded/mesh/stencil.cl"

// Indexing by a variable would move the array out of the registers.
FUNCTION real pick(const real *values, int index) {
    real picked = values[0];
    UNROLL for (int i = 1; i < ORDER; i++) {
        picked = i == index ? values[i] : picked;
    }
    return picked;
}

// Its source is zero if there is nothing to do.
FUNCTION Stencil stencil_of_slot(int slot, int slot_count, MeshSize size,
                                 GLOBAL const DeviceBox *RESTRICT box, GLOBAL const uint *RESTRICT state,
                                 GLOBAL const real4 *RESTRICT sorted, GLOBAL const real2 *RESTRICT lj) {
    const real4 atom = sorted[min(slot, slot_count - 1)];
    const real source = DISPERSION ? root_c6(lj[min(slot, slot_count - 1)]) : atom.w;
    const bool is_atom = slot < (int)state[STATE_CLUSTERS] * CLUSTER_SIZE && atom.x != FAR_AWAY;
    const bool counts = is_atom && !state[STATE_NOT_FINITE];
    return stencil_at(counts ? xyz(atom) : make_real3(0, 0, 0), counts ? source : 0, size, box);
}

// A thread takes a line of the stencil along x, so that neighbours add to neighbouring points.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void spread_untiled(PARAMETERS(SPREAD_ARGUMENTS)) {
    const int slot = GLOBAL_ID / (ORDER * ORDER), j = GLOBAL_ID / ORDER % ORDER, k = GLOBAL_ID % ORDER;
    const Stencil stencil = stencil_of_slot(slot, slot_count, size, box, state, sorted, lj);
    if (stencil.source == 0)
        return;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    const real weight = stencil.source * scale * pick(y.weights, j) * pick(z.weights, k);
    const int line = modulo(stencil.first[1] + j, size.y) * size.z + modulo(stencil.first[2] + k, size.z);
    int plane = modulo(stencil.first[0], size.x);
    UNROLL for (int i = 0; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        ATOMIC_ADD_64(sources + plane * size.y * size.z + line, (int64)ROUND_TO_TILE(weight * x.weights[i]));
    }
}

// A thread takes a plane of the stencil across z, so that neighbours read neighbouring points.
SIZED_KERNEL(SUPERCLUSTER_SIZE, 1)
void gather_untiled(PARAMETERS(GATHER_ARGUMENTS)) {
    const int slot = GLOBAL_ID / ORDER, k = GLOBAL_ID % ORDER;
    const Stencil stencil = stencil_of_slot(slot, slot_count, size, box, state, sorted, lj);
    if (stencil.source == 0)
        return;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    GLOBAL const real *points = potential + modulo(stencil.first[2] + k, size.z);
    const int first_row = modulo(stencil.first[1], size.y);
    real3 sum = make_real3(0, 0, 0);
    int plane = modulo(stencil.first[0], size.x);
    UNROLL for (int i = 0; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        real value = 0, y_slope = 0;
        UNROLL for (int j = 0, row = first_row; j < ORDER; j++, row = wrapped(row + 1, size.y)) {
            const real point = points[(plane * size.y + row) * size.z];
            value += point * y.weights[j];
            y_slope += point * y.slopes[j];
        }
        sum = plus(sum, make_real3(value * x.slopes[i], y_slope * x.weights[i], value * x.weights[i]));
    }
    const real weight = pick(z.weights, k);
    const real3 slope = make_real3(sum.x * weight, sum.y * weight, sum.z * pick(z.slopes, k));
    add_force(sums, slot, force_of(stencil, slope, size, box));
}
