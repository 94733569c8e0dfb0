// The virtual sites that no constraint group carries. In both kernels a thread takes a family of them, which
// is mostly a single site. An update treats them as any other massless atom.
#include "step/forces.cl"
#include "step/import.cl"
#include "step/site_geometry.cl"

typedef struct SiteTable {
    MEMBERS(SITE_ARGUMENTS)
} SiteTable;

FUNCTION int family_size_of(SiteTable table) {
    return GLOBAL_ID < table.site_count ? table.rows[GLOBAL_ID].family_size : 0;
}

#define FOR_BATCHES(first, row)                                                                              \
    NO_UNROLL for (int first = (row).first_parent; first < (row).first_parent + (row).parent_count;          \
                   first += PARENT_BATCH)

FUNCTION SiteSums sums_of_parents(Update update, SiteTable table, SiteRow row) {
    mixed3 origin = make_mixed3(0, 0, 0), x = origin, y = origin;
    FOR_BATCHES(first, row) {
        UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
            const int atom = table.parents[first + k].x;
            const mixed3 position = corrected(update.positions[atom], update.corrections, atom);
            const mixed4 weights = table.parent_weights[first + k];
            origin = mixed3_plus_times(origin, position, weights.x);
            x = mixed3_plus_times(x, position, weights.y);
            y = mixed3_plus_times(y, position, weights.z);
        }
    }
    const SiteSums sums = {origin, narrow(x), narrow(y)};
    return sums;
}

// To one of the sums that the update will take.
FUNCTION void add_to_atom(Update update, int atom, int slot, real3 force) {
    if (update.flags & FROM_SORTED) {
        add_force(update.sums, slot, force);
        return;
    }
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const real within_range = clamped(component(force, axis), -MAX_FORCE, MAX_FORCE);
        ATOMIC_ADD_64(update.forces + atom + axis * update.plane, (int64)(within_range * FIXED_POINT_SCALE));
    }
}

FUNCTION void pass_to_batch(Update update, SiteTable table, int first, SiteSums on_sums) {
    int2 parents[PARENT_BATCH];
    int slots[PARENT_BATCH];
    real3 shares[PARENT_BATCH];
    UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
        parents[k] = table.parents[first + k];
        slots[k] = slot_of(update, parents[k].x);
        const real3 weight = narrow(mixed3_of(table.parent_weights[first + k]));
        shares[k] = plus_times(plus_times(times(narrow(on_sums.origin), weight.x), on_sums.x, weight.y),
                               on_sums.y, weight.z);
    }
    UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
        const int row = parents[k].y;
        if (row >= 0)
            table.passed[row] = mixed3_with(mixed3_plus(mixed3_of(table.passed[row]), widen(shares[k])), 0);
        else
            add_to_atom(update, parents[k].x, slots[k], shares[k]);
    }
}

// Before an update that takes the forces: adds each site's force to its parents', the last of a family first.
SIZED_KERNEL(SITE_BLOCK, 1)
void pass_site_forces(PARAMETERS(UPDATE_ARGUMENTS), PARAMETERS(SITE_ARGUMENTS)) {
    AWAIT_INPUTS();
    const Update update = {NAMES(UPDATE_ARGUMENTS)};
    const SiteTable table = {NAMES(SITE_ARGUMENTS)};
    for (int index = GLOBAL_ID + family_size_of(table) - 1; index >= GLOBAL_ID; index--) {
        const SiteRow row = rows[index];
        const Rows own_numbers = load_rows(numbers + 3 * index);
        const mixed3 from_sites = mixed3_of(passed[index]);
        const int slot = slot_of(update, row.atom);
        const Atom site = {row.atom};
        const SiteSums of_parents = sums_of_parents(update, table, row);
        const mixed3 force = mixed3_plus(force_on(update, &site, slot), from_sites);
        const SiteSums on_sums = forces_on_sums(row.kind, of_parents, own_numbers, site_box, force);
        FOR_BATCHES(first, row) pass_to_batch(update, table, first, on_sums);
        passed[index] = mixed3_with(make_mixed3(0, 0, 0), 0);
    }
}

// After an update: places each site, the first of a family first, and imports it if the update has imported.
SIZED_KERNEL(SITE_BLOCK, 1)
void place_sites(PARAMETERS(UPDATE_ARGUMENTS), PARAMETERS(SITE_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED uint largest_displacement;
    const Update update = {NAMES(UPDATE_ARGUMENTS)};
    const SiteTable table = {NAMES(SITE_ARGUMENTS)};
    const int end = GLOBAL_ID + family_size_of(table);
    if (LOCAL_ID == 0)
        largest_displacement = 0;
    SYNC_BLOCK();
    for (int index = GLOBAL_ID; index < end; index++) {
        const SiteRow row = rows[index];
        const Slot slot = load_slot(update, row.atom, slot_of(update, row.atom));
        const real charge = positions[row.atom].w;
        const mixed3 position = site_position(row.kind, sums_of_parents(update, table, row),
                                              load_rows(numbers + 3 * index), site_box);
        const SplitPosition stored = store_position(positions, corrections, row.atom, position, charge);
        if (flags & IMPORTS_ATOMS)
            ATOMIC_MAX(&largest_displacement, FLOAT_BITS(import_position(update, slot, stored)));
    }
    SYNC_BLOCK();
    if (LOCAL_ID == 0 && (flags & IMPORTS_ATOMS))
        report_displacement(state, box, cutoff, list_radius, largest_displacement);
}
