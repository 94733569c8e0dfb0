// Gathers the forces on a bundle from wherever the evaluation has left them.
#include "atoms/evaluation_end.cl"
#include "step/bundle.cl"

#define MAX_FORCE REAL(2e9) // as when the engine hands its forces to the host

FUNCTION Wide host_force(Move move, int atom) {
    GLOBAL const int64 *force = move.forces + atom;
    return wide_times(wide((mixed)force[0], (mixed)force[move.plane], (mixed)force[2 * move.plane]),
                      1 / (mixed)FIXED_POINT_SCALE);
}

// Reading and clearing are apart, so that all of a bundle's loads are under way at once.
FUNCTION Wide engine_force(Move move, int atom, int slot) {
    Vec force = peek_force(move.sums, slot);
    if (atom < move.bonded_atoms)
        force = plus(force, peek_force(move.bonded_sums, atom));
    return wide(limited(force.x, -MAX_FORCE, MAX_FORCE), limited(force.y, -MAX_FORCE, MAX_FORCE),
                limited(force.z, -MAX_FORCE, MAX_FORCE));
}

FUNCTION void clear_sums_of(Move move, int atom, int slot) {
    clear_force(move.sums, slot);
    if (atom < move.bonded_atoms)
        clear_force(move.bonded_sums, atom);
    if (move.flags & FROM_HOST)
        move.forces[atom] = move.forces[atom + move.plane] = move.forces[atom + 2 * move.plane] = 0;
}

FUNCTION void take_engine_forces(Move move, Bundle *bundle) {
    int slot[BUNDLE_ATOMS];
    FOR_ATOMS(bundle, k) {
        slot[k] = move.slots[max(bundle->atom[k], 0)];
    }
    FOR_ATOMS(bundle, k) {
        if (bundle->atom[k] >= 0)
            bundle->force[k] = wide_plus(bundle->force[k], engine_force(move, bundle->atom[k], slot[k]));
    }
#if HAS_SITES
    if (bundle->site >= 0) {
        const int site_slot = move.slots[bundle->site];
        Wide force = engine_force(move, bundle->site, site_slot);
        if (move.flags & FROM_HOST)
            force = wide_plus(force, host_force(move, bundle->site));
        FOR_ATOMS(bundle, k) {
            bundle->force[k] = wide_plus_times(bundle->force[k], force, weight_of(bundle, k));
        }
        clear_sums_of(move, bundle->site, site_slot);
    }
#endif
    FOR_ATOMS(bundle, k) {
        if (bundle->atom[k] >= 0)
            clear_sums_of(move, bundle->atom[k], slot[k]);
    }
    if (GLOBAL_ID == 0)
        end_evaluation(move.state);
}

FUNCTION void load_forces(Move move, Bundle *bundle) {
    if (move.flags & FROM_HOST) {
        FOR_ATOMS(bundle, k) {
            if (bundle->atom[k] >= 0)
                bundle->force[k] = host_force(move, bundle->atom[k]);
        }
    }
    if (move.flags & FROM_ENGINE)
        take_engine_forces(move, bundle);
#if IS_GENERATED
    FOR_ATOMS(bundle, k) {
        if (bundle->atom[k] >= 0 && (move.flags & FROM_KEPT))
            bundle->force[k] = wide_of(move.kept[bundle->atom[k]]);
    }
    FOR_ATOMS(bundle, k) {
        if (bundle->atom[k] >= 0 && (move.flags & KEEPS_FORCES))
            move.kept[bundle->atom[k]] = wide_with(bundle->force[k], 0);
    }
#endif
}
