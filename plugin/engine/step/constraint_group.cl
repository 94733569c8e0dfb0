// The atoms that one thread moves, in its registers.
#include "kernel/sums.cl"
#include "step/arguments.h"
#include "step/mixed3.cl"

#define HAS_LARGE_STARS (GROUP_ATOMS > ROW_ATOMS)

typedef struct Update {
    MEMBERS(UPDATE_ARGUMENTS)
} Update;

// A missing atom is like a massless one.
typedef struct ConstraintGroup {
    int atom[GROUP_ATOMS], site;
    int particle[GROUP_ATOMS]; // the user's index
    bool is_triangle;
    mixed4 squares, weights; // of the constraints' lengths, zero for none; and of the atoms in the site
    real charge[GROUP_ATOMS];
    mixed inverse_mass[GROUP_ATOMS];
    // An atom is at `start` + `shift`. Constraints act along the bonds as they are at `start`.
    mixed3 start[GROUP_ATOMS], shift[GROUP_ATOMS], velocity[GROUP_ATOMS], force[GROUP_ATOMS];
    uint4 noise_state;
#if HAS_LARGE_STARS
    bool is_large_star;
    mixed4 more_squares; // of the second row
#endif
} ConstraintGroup;

// Large stars are few, so that nearly all warps skip the atoms of the second row.
#if HAS_LARGE_STARS
#define FOR_ATOMS(group, k)                                                                                  \
    UNROLL for (int k = 0; k < GROUP_ATOMS; k++) if (k < ROW_ATOMS || (group)->is_large_star)
#else
#define FOR_ATOMS(group, k) UNROLL for (int k = 0; k < GROUP_ATOMS; k++)
#endif
#define FOR_MASSIVE_ATOMS(group, k) FOR_ATOMS(group, k) if ((group)->inverse_mass[k] != 0)

#define COMPONENT(row, k) ((k) == 0 ? (row).x : (k) == 1 ? (row).y : (k) == 2 ? (row).z : (row).w)

FUNCTION mixed weight_of(const ConstraintGroup *group, int k) {
    const mixed4 weights = group->weights;
    return k < ROW_ATOMS ? COMPONENT(weights, k) : 0;
}

FUNCTION void load_group(Update update, ConstraintGroup *group) {
    const int4 atoms = update.atoms[GLOBAL_ID];
    group->atom[0] = atoms.x;
    group->atom[1] = atoms.y;
    group->atom[2] = atoms.z;
    group->atom[3] = atoms.w;
    group->is_triangle = atoms.w == TRIANGLE;
    group->squares = update.squares[GLOBAL_ID];
#if HAS_LARGE_STARS
    const int4 more = update.atoms[GLOBAL_SIZE + GLOBAL_ID];
    UNROLL for (int k = ROW_ATOMS; k < GROUP_ATOMS; k++) {
        group->atom[k] = COMPONENT(more, k - ROW_ATOMS);
    }
    group->is_large_star = more.x != NO_ATOM;
    group->more_squares = update.squares[GLOBAL_SIZE + GLOBAL_ID];
#endif
#if HAS_SITES
    group->site = update.sites[GLOBAL_ID];
    group->weights = update.weights[GLOBAL_ID];
#endif
}

// A missing atom reads the first of all, so that no load waits behind a branch.
FUNCTION void load_atoms(Update update, ConstraintGroup *group) {
    FOR_ATOMS(group, k) {
        const int atom = max(group->atom[k], 0);
        const real4 position = update.positions[atom];
        const mixed4 velocity = update.velocities[atom];
        const bool is_there = group->atom[k] >= 0;
        group->particle[k] = update.particles[atom];
        group->charge[k] = position.w;
        group->start[k] = corrected(position, update.corrections, atom);
        group->velocity[k] = mixed3_of(velocity);
        group->inverse_mass[k] = is_there ? velocity.w : 0;
        group->shift[k] = group->force[k] = make_mixed3(0, 0, 0);
        if (!is_there)
            group->start[k] = group->velocity[k] = make_mixed3(0, 0, 0);
    }
    // A checkpoint brings its own masses, and may freeze a group that the System has constraints for.
    if (group->inverse_mass[0] == 0 && group->inverse_mass[1] == 0 && group->inverse_mass[2] == 0 &&
        group->inverse_mass[3] == 0)
        group->squares.x = 0;
}

FUNCTION void commit_shifts(ConstraintGroup *group) {
    FOR_ATOMS(group, k) {
        group->start[k] = mixed3_plus(group->start[k], group->shift[k]);
        group->shift[k] = make_mixed3(0, 0, 0);
    }
}

FUNCTION void store_positions(Update update, ConstraintGroup *group) {
    commit_shifts(group);
    FOR_MASSIVE_ATOMS(group, k) {
        store_position(update.positions, update.corrections, group->atom[k], group->start[k],
                       group->charge[k]);
    }
}

// From the positions at `start`.
FUNCTION void place_site(Update update, const ConstraintGroup *group) {
#if HAS_SITES
    if (group->site < 0)
        return;
    mixed3 position = make_mixed3(0, 0, 0);
    FOR_ATOMS(group, k) {
        position = mixed3_plus_times(position, group->start[k], weight_of(group, k));
    }
    store_position(update.positions, update.corrections, group->site, position,
                   update.positions[group->site].w);
#endif
}

FUNCTION void store_velocities(Update update, const ConstraintGroup *group) {
    FOR_ATOMS(group, k) {
        if (group->atom[k] >= 0)
            update.velocities[group->atom[k]] = mixed3_with(group->velocity[k], group->inverse_mass[k]);
    }
}

// From massless particles too, as OpenMM does on a GPU.
FUNCTION void remove_cm_motion(Update update, ConstraintGroup *group) {
    GLOBAL const int64 *sums = update.momentum;
    const mixed3 cm_velocity = mixed3_times(
        make_mixed3((mixed)(sums[0] + sums[3]), (mixed)(sums[1] + sums[4]), (mixed)(sums[2] + sums[5])),
        1 / MOMENTUM_SCALE);
    FOR_ATOMS(group, k) {
        group->velocity[k] = mixed3_minus(group->velocity[k], cm_velocity);
    }
#if HAS_SITES
    if (group->site >= 0)
        update.velocities[group->site] =
            mixed3_with(mixed3_minus(mixed3_of(update.velocities[group->site]), cm_velocity), 0);
#endif
}

// A per-atom variable of a generated update. They lie in the user's order, which never changes.
FUNCTION GLOBAL mixed4 *variable_of(Update update, const ConstraintGroup *group, int k, int variable) {
    return update.variables + (int64)variable * update.atom_count + group->particle[k];
}
