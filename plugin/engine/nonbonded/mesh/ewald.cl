// The plain Ewald sum, over the waves with 0 <= x < limits.x, |y| < limits.y and |z| < limits.z.
#include "atoms/device_box.cl"
#include "kernel/sums.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/layout.h"

FUNCTION int wave_count(MeshSize limits) {
    return limits.x * (2 * limits.y - 1) * (2 * limits.z - 1);
}

FUNCTION real3 wave_vector(GLOBAL const DeviceBox *box, MeshSize limits, int index) {
    const int depth = 2 * limits.z - 1, height = 2 * limits.y - 1;
    real3 wave = times(box->reciprocal[0], (real)(index / (height * depth)));
    wave = plus_times(wave, box->reciprocal[1], (real)(index / depth % height - limits.y + 1));
    return plus_times(wave, box->reciprocal[2], (real)(index % depth - limits.z + 1));
}

FUNCTION real2 phase_of(real3 wave, real3 position) {
    const real turns = dot3(wave, position), angle = 2 * (turns - rint(turns));
    return MAKE(real2, cospi(angle), sinpi(angle));
}

// A thread takes one wave k, and goes through all atoms, or the probe atoms if there are any:
//
//     S = sum of q exp(i k . r),   G = 4 pi COULOMB_CONSTANT exp(-k^2 / (4 alpha^2)) / (V k^2),   E = G |S|^2
//     / 2
//
// It stores k / (2 pi) and G S. Padding atoms have no charge.
SIZED_KERNEL(ATOM_BLOCK, 1)
void sum_waves(PARAMETERS(SUM_WAVES_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (state[STATE_NOT_FINITE] || GLOBAL_ID >= wave_count(limits))
        return;
    const real3 wave = wave_vector(box, limits, GLOBAL_ID);
    mixed cosines = 0, sines = 0;
    for (int i = 0; i < (probe_count > 0 ? probe_count : (int)state[STATE_CLUSTERS] * CLUSTER_SIZE); i++) {
        const real4 atom =
            probe_count > 0 ? with_w(xyz(sorted[slots[probes[i]]]), values[first + i]) : sorted[i];
        const real2 phase = phase_of(wave, xyz(atom));
        cosines += atom.w * phase.x;
        sines += atom.w * phase.y;
    }
    const real k2 = TWO_PI * TWO_PI * dot3(wave, wave);
    const real copies = GLOBAL_ID < wave_count(limits) / limits.x ? 1 : 2; // x > 0 stands for -x too
    const real per_volume = box->reciprocal[0].x * box->reciprocal[1].y * box->reciprocal[2].z;
    const real influence =
        k2 > 0 ? copies * 2 * TWO_PI * COULOMB_CONSTANT * per_volume * exp(-k2 / (4 * ALPHA * ALPHA)) / k2
               : 0;
    waves[2 * GLOBAL_ID] = with_w(wave, 0);
    waves[2 * GLOBAL_ID + 1] = with_w(make_real3(influence * (real)cosines, influence * (real)sines, 0), 0);
    real weight = influence;
    if (strain.is_set && k2 > 0)
        weight *= (real)(strain.row == strain.column) - 2 * TWO_PI * TWO_PI * component(wave, strain.row) *
                                                            component(wave, strain.column) *
                                                            (1 / (4 * ALPHA * ALPHA) + 1 / k2);
    if (wants_energy)
        energies[GLOBAL_ID] += weight * (cosines * cosines + sines * sines) / 2;
}

// A thread takes one slot: force = q times the sum over the waves of k Im(exp(i k . r) conj(G S)).
SIZED_KERNEL(ATOM_BLOCK, 1)
void wave_forces(PARAMETERS(WAVE_FORCES_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (state[STATE_NOT_FINITE] || GLOBAL_ID >= (int)state[STATE_CLUSTERS] * CLUSTER_SIZE)
        return;
    const real4 atom = sorted[GLOBAL_ID];
    if (atom.w == 0)
        return;
    real3 force = make_real3(0, 0, 0);
    for (int index = 0; index < wave_count(limits); index++) {
        const real3 wave = xyz(waves[2 * index]);
        const real4 factor = waves[2 * index + 1];
        const real2 phase = phase_of(wave, xyz(atom));
        force = plus_times(force, wave, factor.x * phase.y - factor.y * phase.x);
    }
    add_force(sums, GLOBAL_ID, times(force, TWO_PI * atom.w));
}

// A thread takes one probe atom: potential = the sum over the waves of Re(exp(i k . r) conj(G S)).
SIZED_KERNEL(ATOM_BLOCK, 1)
void probe_waves(PARAMETERS(PROBE_WAVES_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (GLOBAL_ID >= probe_count)
        return;
    const real3 position = xyz(sorted[slots[probes[GLOBAL_ID]]]);
    mixed potential = 0;
    for (int index = 0; index < wave_count(limits); index++) {
        const real2 phase = phase_of(xyz(waves[2 * index]), position);
        potential += waves[2 * index + 1].x * phase.x + waves[2 * index + 1].y * phase.y;
    }
    values[first + GLOBAL_ID] = (real)potential;
}
