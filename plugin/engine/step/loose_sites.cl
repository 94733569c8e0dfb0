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

// Some of a site's parents, whose loads are in flight together.
typedef struct Parents {
    int2 places[PARENT_BATCH]; // the atom, and its row if it is a site too
    int slots[PARENT_BATCH];
    mixed3 weights[PARENT_BATCH];
} Parents;

FUNCTION Parents load_parents(Update update, SiteTable table, int first) {
    Parents parents;
    UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
        parents.places[k] = table.parents[first + k];
        parents.slots[k] = slot_of(update, parents.places[k].x);
        parents.weights[k] = mixed3_of(table.parent_weights[first + k]);
    }
    return parents;
}

// Goes on to the batch from `done` on, if there is one.
FUNCTION bool load_more(Update update, SiteTable table, SiteRow row, int done, Parents *parents) {
    if (done < row.parent_count)
        *parents = load_parents(update, table, row.first_parent + done);
    return done < row.parent_count;
}

FUNCTION SiteSums sums_of_parents(Update update, SiteTable table, SiteRow row, Parents parents) {
    mixed3 origin = make_mixed3(0, 0, 0), x = origin, y = origin;
    int done = 0;
    NO_UNROLL do {
        UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
            const int atom = parents.places[k].x;
            const mixed3 position = corrected(update.positions[atom], update.corrections, atom);
            origin = mixed3_plus_times(origin, position, parents.weights[k].x);
            x = mixed3_plus_times(x, position, parents.weights[k].y);
            y = mixed3_plus_times(y, position, parents.weights[k].z);
        }
    }
    while (load_more(update, table, row, done += PARENT_BATCH, &parents))
        ;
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
        ATOMIC_ADD_64(update.forces + atom + axis * update.plane, to_openmm_force(component(force, axis)));
    }
}

FUNCTION void pass_to_parents(Update update, SiteTable table, SiteRow row, Parents parents,
                              SiteSums on_sums) {
    int done = 0;
    NO_UNROLL do {
        UNROLL for (int k = 0; k < PARENT_BATCH; k++) {
            const real3 weight = narrow(parents.weights[k]);
            const real3 share =
                plus_times(plus_times(times(narrow(on_sums.origin), weight.x), on_sums.x, weight.y),
                           on_sums.y, weight.z);
            const int site = parents.places[k].y;
            if (site >= 0)
                table.passed[site] = mixed3_with(mixed3_plus(mixed3_of(table.passed[site]), widen(share)), 0);
            else
                add_to_atom(update, parents.places[k].x, parents.slots[k], share);
        }
    }
    while (load_more(update, table, row, done += PARENT_BATCH, &parents))
        ;
}

// Before an update that takes the forces: adds each site's force to its parents', the last of a family first.
SIZED_KERNEL(SITE_BLOCK, 1)
void pass_site_forces(PARAMETERS(UPDATE_ARGUMENTS), PARAMETERS(SITE_ARGUMENTS)) {
    READ_AHEAD_IF(flags & READS_AHEAD);
    RELEASE_NEXT_LAUNCH();
    const Update update = {NAMES(UPDATE_ARGUMENTS)};
    const SiteTable table = {NAMES(SITE_ARGUMENTS)};
    for (int index = GLOBAL_ID + family_size_of(table) - 1; index >= GLOBAL_ID; index--) {
        const SiteRow row = rows[index];
        const Rows own_numbers = load_rows(numbers + 3 * index);
        const mixed3 from_sites = mixed3_of(passed[index]);
        const int slot = slot_of(update, row.atom);
        const Atom site = {row.atom};
        const Parents first = load_parents(update, table, row.first_parent);
        const SiteSums of_parents = sums_of_parents(update, table, row, first);
        AWAIT_INPUTS();
        const mixed3 force = mixed3_plus(force_on(update, &site, slot), from_sites);
        const SiteSums on_sums = forces_on_sums(row.kind, of_parents, own_numbers, site_box, force);
        pass_to_parents(update, table, row, first, on_sums);
        passed[index] = mixed3_with(make_mixed3(0, 0, 0), 0);
    }
}

// After an update: places each site, the first of a family first, and imports it if the update has imported.
SIZED_KERNEL(SITE_BLOCK, 1)
void place_sites(PARAMETERS(UPDATE_ARGUMENTS), PARAMETERS(SITE_ARGUMENTS)) {
    READ_AHEAD_IF(true); // the update before it changes only the positions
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
        const Parents first = load_parents(update, table, row.first_parent);
        const Rows own_numbers = load_rows(numbers + 3 * index);
        AWAIT_INPUTS();
        const real charge = positions[row.atom].w;
        const mixed3 position =
            site_position(row.kind, sums_of_parents(update, table, row, first), own_numbers, site_box);
        const SplitPosition stored = store_position(positions, corrections, row.atom, position, charge);
        if (flags & IMPORTS_ATOMS)
            ATOMIC_MAX(&largest_displacement, FLOAT_BITS(import_position(update, slot, stored)));
    }
    AWAIT_INPUTS();
    SYNC_BLOCK();
    if (LOCAL_ID == 0 && (flags & IMPORTS_ATOMS))
        report_displacement(state, box, cutoff, list_radius, largest_displacement);
}
