// The three kernels that follow each evaluation of a minimization: measure_trial, decide and move_atoms.
#include "minimizer/arguments.h"
#include "minimizer/decision.cl"
#include "step/block_sums.cl"
#include "step/mixed3.cl"

#define FORCE_SCALE REAL(4294967296.0)
// Forces saturate at 2e9, and two that do wrap around to 3e8.
#define CLASH_FORCE REAL(1e8)

// So many threads add up each sum.
#define SUMMERS (MINIMIZER_BLOCK / SUM_COUNT)

#define OLD_S(slot, particle) history[(size_t)(2 * (slot)) * atom_count + (particle)]
#define OLD_Y(slot, particle) history[(size_t)(2 * (slot) + 1) * atom_count + (particle)]

FUNCTION precise precise_dot(real3 a, real3 b) {
    return (precise)a.x * b.x + (precise)a.y * b.y + (precise)a.z * b.z;
}

// All threads of a block call this, and each gives a part of the sum LOCAL_ID % SUM_COUNT. The first
// SUM_COUNT get the totals.
FUNCTION precise add_up_parts(LOCAL precise *parts, precise part) {
    parts[LOCAL_ID] = part;
    SYNC_BLOCK();
    for (int i = 1; LOCAL_ID < SUM_COUNT && i < SUMMERS; i++)
        part += parts[LOCAL_ID + i * SUM_COUNT];
    return part;
}

// A thread copies one atom's position.
SIZED_KERNEL(MINIMIZER_BLOCK, 1)
void copy_positions(PARAMETERS(COPY_ARGUMENTS)) {
    AWAIT_INPUTS();
    if (GLOBAL_ID < atom_count)
        copy[particles[GLOBAL_ID]] = mixed3_with(openmm_position(positions, corrections, GLOBAL_ID), 0);
}

typedef struct History {
    real3 s[HISTORY], y[HISTORY];
} History;

FUNCTION History history_of(GLOBAL const real4 *history, int atom_count, int particle) {
    History old;
    UNROLL for (int slot = 0; slot < HISTORY; slot++) {
        old.s[slot] = xyz(OLD_S(slot, particle));
        old.y[slot] = xyz(OLD_Y(slot, particle));
    }
    return old;
}

// A thread takes the force of an atom at a time, and leaves zero. A block gives one row of the sums. Each
// constraint of length d is a spring with the energy k (r - d)^2 / 2, of which both ends count half. The
// blocks after the first `rows` take OpenMM's partial energies instead.
SIZED_KERNEL(MINIMIZER_BLOCK, 1)
void measure_trial(PARAMETERS(MEASURE_ARGUMENTS)) {
    READ_AHEAD_IF(reads_ahead); // of the forces and the energies
    SHARED precise columns[SUM_COUNT][MINIMIZER_BLOCK + 1];
    SHARED precise parts[MINIMIZER_BLOCK];
    if (BLOCK_ID >= rows) {
        AWAIT_INPUTS();
        const precise energy = add_up_block(parts, take_values(energies, energy_count, BLOCK_ID - rows));
        if (LOCAL_ID == 0)
            partial_energies[BLOCK_ID - rows] = energy;
        return;
    }
    const int held = (int)search[SEARCH_HELD];
    const mixed stiffness = (mixed)search[SEARCH_STIFFNESS];
    precise sums[SUM_COUNT];
    UNROLL for (int i = 0; i < SUM_COUNT; i++) sums[i] = 0;
    NO_UNROLL for (int atom = GLOBAL_ID; atom < atom_count; atom += rows * MINIMIZER_BLOCK) {
        const int particle = particles[atom];
        const bool moves = velocities[atom].w != 0;
        const mixed3 position = mixed3_of(trial[particle]);
        const History old = history_of(history, atom_count, particle);
        const real3 s = narrow(mixed3_minus(position, mixed3_of(base[particle]))),
                    g_at_base = xyz(base_gradient[particle]), heading = xyz(direction[particle]);
        mixed3 of_springs = make_mixed3(0, 0, 0);
        for (int i = spring_starts[particle]; i < spring_starts[particle + 1]; i++) {
            const mixed3 apart = mixed3_minus(position, mixed3_of(trial[spring_partners[i]]));
            const mixed r = sqrt(mixed3_dot(apart, apart)), stretch = r - spring_lengths[i];
            sums[SUM_SPRING_ENERGY] += stiffness * stretch * stretch / 4;
            of_springs = mixed3_plus_times(of_springs, apart, moves ? stiffness * stretch / r : 0);
        }
        AWAIT_INPUTS();
        const int64 raw[3] = {forces[atom], forces[atom + plane], forces[atom + 2 * plane]};
        const real3 force =
            times(make_real3((real)raw[0], (real)raw[1], (real)raw[2]), moves ? 1 / FORCE_SCALE : 0);
        UNROLL for (int axis = 0; axis < 3; axis++) {
            if (raw[axis] != 0) // as in take_force
                forces[atom + axis * plane] = 0;
            sums[SUM_CLASHES] += fabs(component(force, axis)) > CLASH_FORCE;
        }
        const real3 g = narrow(mixed3_minus(of_springs, widen(force))), y = minus(g, g_at_base);
        sums[SUM_SLOPE] += precise_dot(g, heading);
        sums[SUM_G_G] += precise_dot(g, g);
        sums[SUM_S_Y] += precise_dot(s, y);
        sums[SUM_Y_Y] += precise_dot(y, y);
        sums[SUM_G_S] += precise_dot(g, s);
        sums[SUM_G_Y] += precise_dot(g, y);
        UNROLL for (int slot = 0; slot < HISTORY; slot++) {
            sums[SUM_G_OLD_S + slot] += slot < held ? precise_dot(g, old.s[slot]) : 0;
            sums[SUM_G_OLD_Y + slot] += slot < held ? precise_dot(g, old.y[slot]) : 0;
        }
        gradient[particle] = with_w(g, 0);
    }
    AWAIT_INPUTS();
    UNROLL for (int i = 0; i < SUM_COUNT; i++) columns[i][LOCAL_ID] = sums[i];
    SYNC_BLOCK();
    precise part = 0;
    for (int i = LOCAL_ID / SUM_COUNT; i < MINIMIZER_BLOCK; i += SUMMERS)
        part += columns[LOCAL_ID % SUM_COUNT][i];
    part = add_up_parts(parts, part);
    if (LOCAL_ID < SUM_COUNT)
        partial_sums[BLOCK_ID * SUM_COUNT + LOCAL_ID] = part;
}

// One block adds up the rows, and its first thread then decides.
SIZED_KERNEL(MINIMIZER_BLOCK, 1)
void decide(PARAMETERS(DECIDE_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise parts[MINIMIZER_BLOCK], energies[MINIMIZER_BLOCK], sums[SUM_COUNT], state[SEARCH_SIZE];
    if (LOCAL_ID < SEARCH_SIZE)
        state[LOCAL_ID] = search[LOCAL_ID];
    precise part = 0, energy = part_of_sums(partial_energies, energy_rows);
    _Pragma("unroll 16") for (int row = LOCAL_ID / SUM_COUNT; row < rows; row += SUMMERS) {
        part += partial_sums[row * SUM_COUNT + LOCAL_ID % SUM_COUNT];
    }
    part = add_up_parts(parts, part);
    if (LOCAL_ID < SUM_COUNT)
        sums[LOCAL_ID] = part;
    energy = add_up_block(energies, energy);
    if (LOCAL_ID == 0)
        advance(state, sums, host_energy + energy + sums[SUM_SPRING_ENERGY]);
    SYNC_BLOCK();
    if (LOCAL_ID < SEARCH_SIZE)
        search[LOCAL_ID] = state[LOCAL_ID];
    // A store to the host's memory would hold up the next kernel, so it comes only at the ends of a search.
    if (LOCAL_ID == 0 && (state[SEARCH_ITERATIONS] == 0 || state[SEARCH_PHASE] != PHASE_SEARCHING)) {
        scalars[SCALAR_PHASE_OF_SEARCH] = state[SEARCH_PHASE];
        if (mirror)
            mirror[SCALAR_PHASE_OF_SEARCH] = state[SEARCH_PHASE];
    }
}

// A thread takes one atom to the next trial point, or to the base once the search has ended.
SIZED_KERNEL(MINIMIZER_BLOCK, 1)
void move_atoms(PARAMETERS(MOVE_ARGUMENTS)) {
    READ_AHEAD_IF(flags & TAKES_TRIAL); // of the decision
    const int atom = GLOBAL_ID, particle = particles[min(atom, atom_count - 1)];
    mixed3 position = mixed3_of(base[particle]);
    real3 heading = xyz(direction[particle]);
    const mixed3 reached = mixed3_of(trial[particle]);
    const real3 g = xyz(gradient[particle]), s = narrow(mixed3_minus(reached, position)),
                y = minus(g, xyz(base_gradient[particle]));
    const History old = history_of(history, atom_count, particle);
    const real charge = positions[min(atom, atom_count - 1)].w;
    AWAIT_INPUTS();
    if (atom >= atom_count)
        return;
    if (flags & TAKES_TRIAL && search[SEARCH_IS_ACCEPTED] != 0) {
        const int held = (int)search[SEARCH_HELD], newest = (int)search[SEARCH_NEWEST];
        heading = times(g, (real)search[SEARCH_WEIGHT_G]);
        UNROLL for (int slot = 0; slot < HISTORY; slot++) {
            if (slot < held) {
                heading = plus_times(heading, slot == newest ? s : old.s[slot],
                                     (real)search[SEARCH_WEIGHTS_S + slot]);
                heading = plus_times(heading, slot == newest ? y : old.y[slot],
                                     (real)search[SEARCH_WEIGHTS_Y + slot]);
            }
        }
        OLD_S(newest, particle) = with_w(s, 0);
        OLD_Y(newest, particle) = with_w(y, 0);
        direction[particle] = with_w(heading, 0);
        base_gradient[particle] = with_w(g, 0);
        base[particle] = mixed3_with(position = reached, 0);
    }
    if (!(flags & STAYS_AT_BASE) && search[SEARCH_PHASE] == PHASE_SEARCHING)
        position = mixed3_plus_times(position, widen(heading), (mixed)search[SEARCH_STEP]);
    trial[particle] = mixed3_with(position, 0);
    const real3 rough = narrow(position);
    positions[atom] = with_w(rough, charge);
#if MIXED_PRECISION
    corrections[atom] = with_w(narrow(mixed3_minus(position, widen(rough))), 0);
#endif
}
