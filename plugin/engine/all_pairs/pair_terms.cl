// The energy of all pairs at fixed Born radii, with its forces and its slope by each atom's integral.
// HAS_DIRECT selects Coulomb's and Lennard-Jones' terms, and HAS_SOLVENT the solvent's. A thread takes
// an exception at a time, and then a warp takes a part of a tile.
#include "all_pairs/born_radius.cl"
#include "all_pairs/shares.cl"

typedef struct Terms {
    Tiles tiles;
    MEMBERS(TERM_ARGUMENTS)
} Terms;

// A pair needs only the products of its atoms' values, so the rows carry the constant factors.
typedef struct Staged {
    real4 places[STAGED_ATOMS];  // the position and the charge
    real4 factors[STAGED_ATOMS]; // the solvent's charge over sqrt(B); 1 / B; and the Lennard-Jones values
    real4 kept[TILE_SIZE];       // what each lane needs again in the end; see stage_atoms
    Share shares[SHARE_COUNT];
} Staged;

// The rows' 1 / B is divided by minus this, so that exp(-r^2 / (4 B_i B_j)) is a power of 2.
#define EXPONENT_SCALE (4 * LN_2)

typedef struct PairTerm {
    real energy;
    real slope;    // dE/dr over r
    real swelling; // dE / d ln(B), which is the same for both atoms
} PairTerm;

// In units of sqrt(B_i B_j), f^2 = 4 x + exp(-x) with x = r^2 / 4.
FUNCTION PairTerm solvent_term(Constants constants, real r2, real4 row, real4 column, bool is_out) {
    const real charges = is_out ? 0 : row.x * column.x, inverses = row.y * column.y;
    const real exponent = r2 * inverses, decay = quick_exp2(exponent);
    const real f2 = decay - exponent * EXPONENT_SCALE, inverse = inverse_root(f2);
    const real unit = inverse_root(inverses * -EXPONENT_SCALE);
    real weight = charges * inverse * (inverse * inverse);
    PairTerm term;
    term.energy = charges * (-1 / EXPONENT_SCALE) * (inverse - constants.shift * unit);
#if HAS_SALT
    const real f = f2 * inverse * unit, screening = constants.kappa * f;
    const real solvent = constants.solvent * quick_exp2(screening * (-1 / LN_2));
    weight *= constants.solute - solvent * (screening * (1 - constants.shift * f) + 1);
    term.energy *= constants.solute - solvent;
#endif
    const real decayed = weight * decay;
    term.slope = (REAL(0.25) * decayed - weight) * inverses;
    term.swelling = decayed * (REAL(0.5) / EXPONENT_SCALE - exponent * REAL(0.125));
    return term;
}

// `minimum` is the distance at which Lennard-Jones has its minimum, and `depth` is 12 epsilon.
FUNCTION void add_direct_term(PairTerm *term, real r2, real charges, real minimum, real depth) {
    const real inverse = inverse_root(r2), inverse2 = inverse * inverse;
    const real ratio2 = minimum * minimum * inverse2, ratio6 = ratio2 * ratio2 * ratio2;
    const real attraction = depth * ratio6;
    term->slope -= inverse2 * (charges * inverse + (attraction * ratio6 - attraction));
    term->energy += charges * inverse + attraction * (ratio6 - 2) * (1 / REAL(12.0));
}

typedef struct Rows {
    real4 places[TURN_SIZE], factors[TURN_SIZE];
    Share shares[TURN_SIZE]; // the force, and the swelling
    real energy;
} Rows;

// The lowest bits of `mask` are set for the rows that the column excludes.
FUNCTION Share take_turn(Terms terms, Rows *rows, real4 place, real4 factors, uint mask) {
    const Constants constants = terms.constants;
    Share share = NO_SHARE;
    FOR_ROWS(k) {
        const real3 apart = separation(terms.tiles.geometry, xyz(rows->places[k]), xyz(place));
        const real r2 = dot3(apart, apart), charges = rows->places[k].w * place.w;
        if (are_all_cut_off(terms.tiles, r2))
            continue;
        const bool is_out = is_cut_off(terms.tiles, r2);
        const PairTerm none = {0, 0, 0};
        PairTerm term = HAS_SOLVENT ? solvent_term(constants, r2, rows->factors[k], factors, is_out) : none;
        PairTerm whole = term;
        add_direct_term(&whole, r2, charges, rows->factors[k].z + factors.z, rows->factors[k].w * factors.w);
        if (HAS_FIELD)
            whole.slope += charges * constants.field_slope;
        if (HAS_CUTOFF)
            whole.energy += charges * (REAL(0.5) * constants.field_slope * r2 - constants.field_c);
        if (HAS_DIRECT && !(mask >> k & 1) && !is_out)
            term = whole;
        add_pull(&rows->shares[k], &share, apart, term.slope);
        rows->shares[k].w += term.swelling;
        share.w += term.swelling;
        rows->energy += term.energy;
    }
    return share;
}

// Returns its energy.
FUNCTION real add_exception(Terms terms, int index) {
    const int2 atoms = terms.exception_atoms[index];
    const real4 values = terms.exceptions[index];
    const real3 apart = minus(xyz(terms.tiles.positions[atoms.y]), xyz(terms.tiles.positions[atoms.x]));
    PairTerm term = {0, 0, 0};
    add_direct_term(&term, dot3(apart, apart), values.x, values.y, values.z);
    if (terms.wants_forces) {
        add_force(terms.sums, atoms.x, times(apart, term.slope));
        add_force(terms.sums, atoms.y, times(apart, -term.slope));
    }
    return term.energy;
}

typedef struct AtomTables {
    real4 particle, sphere, rescaling;
} AtomTables;

FUNCTION AtomTables load_tables(Terms terms, int atom) {
    const real4 none = MAKE(real4, 0, 0, 0, 0);
    const AtomTables tables = {HAS_DIRECT ? terms.particles[atom] : none,
                               HAS_SOLVENT ? terms.spheres[atom] : none,
                               HAS_SOLVENT ? terms.rescalings[atom] : none};
    return tables;
}

// A lane keeps the growths of its two atoms, and the swelling and the energy that its row has alone. A Born
// radius that is negative gives NaN. On stock it does so for nearly every pair.
FUNCTION void stage_atoms(Terms terms, Part part, const AtomTables *tables, LOCAL Staged *staged) {
    const Constants constants = terms.constants;
    real growths[2] = {0, 0};
    OwnTerms own = {0, 0};
    FOR_SIDES(side) {
        const int atom = staged_atom(part, side);
        const real4 particle = tables[side].particle;
        real4 factors = MAKE(real4, 0, 0, particle.z, particle.w);
#if HAS_SOLVENT
        const real4 sphere = tables[side].sphere, rescaling = tables[side].rescaling;
        const BornRadius born =
            born_radius(value_of_sum(terms.integrals[atom]), sphere.x, rescaling, constants.offset);
        const real strength = EXPONENT_SCALE * (HAS_SALT ? 1 : constants.solute - constants.solvent);
        factors.x = sphere.w * born.inverse * inverse_root(born.inverse) * (side == ROWS ? strength : 1);
        factors.y = born.inverse * (side == ROWS ? -1 / EXPONENT_SCALE : 1);
        growths[side] = born.growth;
        if (side == ROWS && owns_rows(part))
            own = own_terms(constants, sphere.w, rescaling.w, born.inverse);
#endif
        staged->factors[side * TILE_SIZE + part.lane] = factors;
        staged->places[side * TILE_SIZE + part.lane] =
            with_w(position_of(terms.tiles, atom), side == ROWS ? particle.y : particle.x);
    }
    if (HAS_SOLVENT)
        staged->kept[part.lane] = MAKE(real4, growths[ROWS], growths[COLUMNS], own.swelling, own.energy);
}

// Returns the lane's energy.
FUNCTION real take_part(Terms terms, Part part, LOCAL Staged *staged) {
    uint mask = HAS_DIRECT ? mask_of(terms.tiles, part) : 0;
    const AtomTables tables[2] = {load_tables(terms, staged_atom(part, ROWS)),
                                  load_tables(terms, staged_atom(part, COLUMNS))};
    if (!await_inputs())
        return 0;
    stage_atoms(terms, part, tables, staged);
    SYNC_TILE();
    Rows rows;
    rows.energy = 0;
    FOR_ROWS(k) {
        rows.places[k] = staged->places[row_of_lane(part, k)];
        rows.factors[k] = staged->factors[row_of_lane(part, k)];
        rows.shares[k] = NO_SHARE;
    }
    NO_UNROLL for (int turn = part.first_turn; turn < part.first_turn + part.turns; turn++) {
        const int column = TILE_SIZE + column_of_lane(part, turn);
        leave_column_share(part, staged->shares, turn,
                           take_turn(terms, &rows, staged->places[column], staged->factors[column], mask));
        mask >>= TURN_SIZE;
    }
    Share totals[2];
    add_up_shares(part, staged->shares, rows.shares, totals);
    const real4 kept = HAS_SOLVENT ? staged->kept[part.lane] : MAKE(real4, 0, 0, 0, 0);
    totals[ROWS].w += kept.z;
    FOR_SIDES(side) {
        if (terms.wants_forces && adds_to(part, side, terms.tiles.atom_count)) {
            add_force(terms.sums, staged_atom(part, side), xyz(totals[side]));
            if (HAS_SOLVENT)
                add_to_sum(terms.slopes + staged_atom(part, side),
                           totals[side].w * (side == ROWS ? kept.x : kept.y));
        }
    }
    return rows.energy * (part.is_diagonal ? REAL(0.5) : 1) + kept.w;
}

SIZED_KERNEL(TILE_BLOCK, RESIDENT_BLOCKS)
void pair_terms(PARAMETERS(PAIR_TERMS_ARGUMENTS)) {
    READ_AHEAD_IF(HAS_SOLVENT); // of the integrals
    SHARED Staged staged[TILE_WARPS];
    const Terms terms = {{NAMES(TILE_ARGUMENTS)}, NAMES(TERM_ARGUMENTS)};
    mixed energy = 0;
    NO_UNROLL for (int index = GLOBAL_ID; HAS_DIRECT && index < exception_count; index += GLOBAL_SIZE) {
        energy += add_exception(terms, index);
    }
    const int rounds = count_rounds(terms.tiles);
    NO_UNROLL for (int round = 0; round < rounds; round++) {
        energy += take_part(terms, find_part(terms.tiles, round), staged + WARP_IN_BLOCK);
    }
    AWAIT_INPUTS();
#if HAS_ENERGY
    SHARED mixed partial[TILE_BLOCK];
    energy = add_up_block(partial, energy);
    if (LOCAL_ID == 0)
        energies[BLOCK_ID] = energy;
#endif
}
