// All pairs of a generated force, without a list. A warp takes a part of a tile; see all_pairs/tile.cl.
#include "all_pairs/shares.cl"
#include "atoms/device_box.cl"
#include "formula/arguments.h"
#include "formula/particle.cl"
#include "kernel/sums.cl"

typedef struct Walk {
    Tiles tiles;
    MEMBERS(WALKED_FORMULA_ARGUMENTS)
} Walk;

typedef struct Staged {
    real4 places[STAGED_ATOMS]; // the position, and 1 if the atom acts
    Particle particles[STAGED_ATOMS];
    Share shares[SHARE_COUNT];
} Staged;

// A barostat changes the box under a plan, so it comes from the device.
FUNCTION Geometry in_box(Geometry given, GLOBAL const DeviceBox *box) {
    const real3 a = box_vector(box, 0), b = box_vector(box, 1), c = box_vector(box, 2);
    const Geometry geometry = {given.cutoff_squared, a.x, b.x, b.y, c.x, c.y, c.z, 1 / a.x, 1 / b.y, 1 / c.z};
    return geometry;
}

FUNCTION void stage_atoms(Walk walk, Part part, LOCAL Staged *staged) {
    NO_UNROLL for (int side = ROWS; side <= COLUMNS; side++) {
        const int atom = side == ROWS ? staged_atom(part, ROWS) : staged_atom(part, COLUMNS);
        const Particle particle =
            particle_at(walk.rows, min(atom, walk.tiles.atom_count - 1), walk.globals, walk.tables);
        const bool acts = atom < walk.tiles.atom_count && has_flag(particle, FLAG_ACTS);
        staged->particles[side * TILE_SIZE + part.lane] = particle;
        staged->places[side * TILE_SIZE + part.lane] = with_w(position_of(walk.tiles, atom), acts);
    }
}

// With d the vector from the row to the column, and r its length:
//   force on the row = (dE/dr) d / r,   force on the column = minus that
// Returns the lane's sums, in which `force` means nothing.
FUNCTION CustomTerm take_part(Walk walk, Part part, LOCAL Staged *staged) {
    uint mask = mask_of(walk.tiles, part);
    stage_atoms(walk, part, staged);
    SYNC_TILE();
    CustomTerm total = {0, 0, {0}};
    real4 places[TURN_SIZE];
    Particle particles[TURN_SIZE];
    Share shares[TURN_SIZE];
    FOR_ROWS(k) {
        places[k] = staged->places[row_of_lane(part, k)];
        particles[k] = staged->particles[row_of_lane(part, k)];
        shares[k] = NO_SHARE;
    }
    NO_UNROLL for (int turn = part.first_turn; turn < part.first_turn + part.turns; turn++) {
        const real4 place = staged->places[TILE_SIZE + column_of_lane(part, turn)];
        const Particle column = staged->particles[TILE_SIZE + column_of_lane(part, turn)];
        Share share = NO_SHARE;
        FOR_ROWS(k) {
            const real3 apart = separation(walk.tiles.geometry, xyz(places[k]), xyz(place));
            const real r2 = dot3(apart, apart);
            const bool counts = places[k].w * place.w != 0 && !(mask >> k & 1) && !is_cut_off(walk.tiles, r2);
            if (HAS_CUTOFF && !in_any_lane(counts))
                continue;
            const CustomTerm pair = custom_pair(r2, inverse_root(r2), particles[k].values, column.values,
                                                (GLOBAL const real *)walk.globals, walk.tables);
            add_pull(&shares[k], &share, apart, counts ? -pair.force : 0);
            total.energy += counts ? pair.energy : 0;
            UNROLL for (int i = 0; i < DERIVATIVE_COUNT; i++) {
                total.derivatives[i] += counts ? pair.derivatives[i] : 0;
            }
        }
        leave_column_share(part, staged->shares, turn, share);
        mask >>= TURN_SIZE;
    }
    Share totals[2];
    add_up_shares(part, staged->shares, shares, totals);
    FOR_SIDES(side) {
        if (walk.wants_forces && adds_to(part, side, walk.tiles.atom_count))
            add_unless_zero(walk.sums, walk.slots[staged_atom(part, side)], xyz(totals[side]));
    }
    return total;
}

// A block adds its energy and its derivatives to sums of its own.
SIZED_KERNEL(TILE_BLOCK, RESIDENT_BLOCKS)
void walk_tiles(PARAMETERS(TILE_WALK_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED Staged staged[TILE_WARPS];
    SHARED mixed partial[TILE_BLOCK];
    Walk walk = {{NAMES(TILE_ARGUMENTS)}, NAMES(WALKED_FORMULA_ARGUMENTS)};
    if (PERIODIC)
        walk.tiles.geometry = in_box(geometry, box);
    Part part = find_part(walk.tiles, 0);
    if (state[STATE_NOT_FINITE])
        part.turns = 0;
    const CustomTerm total = take_part(walk, part, staged + WARP_IN_BLOCK);
    const real weight = part.is_diagonal ? REAL(0.5) : 1;
    if (wants_energy || DERIVATIVE_COUNT > 0) { // PoCL miscompiles a conditional barrier before these others
        const mixed sum = add_up_block(partial, total.energy * weight);
        if (LOCAL_ID == 0 && wants_energy)
            energies[BLOCK_ID] += sum;
    }
    UNROLL for (int i = 0; i < DERIVATIVE_COUNT; i++) {
        SYNC_BLOCK();
        const mixed sum = add_up_block(partial, total.derivatives[i] * weight);
        if (LOCAL_ID == 0)
            derivatives[(size_t)BLOCK_ID * DERIVATIVE_COUNT + i] += sum;
    }
}
