// The integrals from which the Born radii follow (see solvent.h). With FINDS_FORCES, the forces that come
// from their change instead, once each atom has the energy's slope by its integral. A warp takes a part of a
// tile.
#include "all_pairs/shares.cl"
#include "all_pairs/solvent.cl"

typedef struct Born {
    Tiles tiles;
    MEMBERS(INTEGRAL_ARGUMENTS)
} Born;

typedef struct __attribute__((aligned(16))) Sphere {
    real radius, scaled_radius;
    real neck_reach; // two atoms' sum is where their neck ends
    int neck_place;  // and likewise, its place in the table
} Sphere;

typedef struct Staged {
    real4 places[STAGED_ATOMS]; // the position, and the slope
    real4 series[STAGED_ATOMS]; // of the atom's sphere
    Sphere spheres[STAGED_ATOMS];
    Share shares[SHARE_COUNT];
} Staged;

// What a pair adds to each atom's integral. With FINDS_FORCES, the derivatives of those over the distance.
typedef struct Gains {
    real row, column;
} Gains;

// Far away, a sphere gives s^3 / r^4 times a series in s^2 / r^2. These cubics interpolate that series and
// the derivative's at the Chebyshev points, and are within 1e-6 and 3e-6 from SERIES_RADII on.
FUNCTION real4 series_of(real s) {
    const real square = s * s, s3 = s * square, s5 = s3 * square, s7 = s5 * square, s9 = s7 * square;
    return FINDS_FORCES ? MAKE(real4, REAL(-1.33332984) * s3, REAL(-2.40123637) * s5, REAL(-3.36111266) * s7,
                               REAL(-5.59009074) * s9)
                        : MAKE(real4, REAL(0.33333305) * s3, REAL(0.40009982) * s5, REAL(0.42311150) * s7,
                               REAL(0.53777025) * s9);
}

FUNCTION real cubic(real4 terms, real x) {
    return ((terms.w * x + terms.z) * x + terms.y) * x + terms.x;
}

// Of the sphere `s`, on an atom of radius `a`. The shells from `lower` to `upper` lie partly in that sphere.
FUNCTION real sphere_gain(real r, real inverse, real a, real s) {
    const real upper = r + s, lower = fmax(a, fabs(r - s));
    const real both = quick_inverse(upper * lower), l = both * upper, u = both * lower;
    const real logarithm = quick_log2(lower * u) * (LN_2 / 4) * inverse;
    const real squares = REAL(0.125) * (l - u) * (l + u), ratio = s * s * inverse;
    const bool is_inside = s - r > a;
#if FINDS_FORCES
    real gain = -((ratio + r) * squares + logarithm) * inverse * inverse;
    if (!COUNTS_WHOLE_SHELLS && is_inside)
        gain += l * l * inverse;
#else
    real gain = REAL(0.5) * (l - u) + ((ratio - r) * squares + logarithm);
    if (COUNTS_WHOLE_SHELLS && is_inside)
        gain += quick_inverse(a) - l;
#endif
    return upper > a ? gain : 0; // which is false where r is NaN
}

FUNCTION real neck_gain(real r, real peak, real height) {
    const real d = r - peak, d2 = d * d, d4 = d2 * d2;
    const real shape = quick_inverse((REAL(3e5) * d4 + 100) * d2 + 1), gain = height * shape;
    return FINDS_FORCES ? gain * shape * d * (REAL(-1.8e6) * d4 - 200) : gain;
}

// A lane's pairs in one turn.
typedef struct Turn {
    real4 place, series; // of the column
    real3 apart[TURN_SIZE];
    real r2[TURN_SIZE];
    Share share;
} Turn;

typedef struct Rows {
    real4 places[TURN_SIZE], series[TURN_SIZE];
    Share shares[TURN_SIZE];
} Rows;

// Both gains are to be multiplied by `factor`. Those that don't count may be NaN.
FUNCTION void take_gains(Rows *rows, Turn *turn, int k, Gains gains, real factor, bool counts) {
#if FINDS_FORCES
    const real slope = (rows->places[k].w * gains.row + turn->place.w * gains.column) * factor;
    add_pull(&rows->shares[k], &turn->share, turn->apart[k], counts ? slope : 0);
#else
    rows->shares[k] += counts ? gains.row * factor : 0;
    turn->share += counts ? gains.column * factor : 0;
#endif
}

FUNCTION void meet_far(Born born, Rows *rows, Turn *turn, int k) {
    const real x = is_cut_off(born.tiles, turn->r2[k]) ? 0 : quick_inverse(turn->r2[k]);
    const Gains gains = {cubic(turn->series, x), cubic(rows->series[k], x)};
    take_gains(rows, turn, k, gains, FINDS_FORCES ? x * x * x : x * x, true);
}

// Atoms in one place have r = NaN here. As on stock, their spheres then add nothing.
FUNCTION void meet_near(Born born, Rows *rows, Turn *turn, int k, Sphere row, Sphere column) {
    const real inverse = inverse_root(turn->r2[k]), r = turn->r2[k] * inverse;
    const Gains gains = {sphere_gain(r, inverse, row.radius, column.scaled_radius),
                         sphere_gain(r, inverse, column.radius, row.scaled_radius)};
    take_gains(rows, turn, k, gains, 1, !is_cut_off(born.tiles, turn->r2[k]));
}

FUNCTION void meet_neck(Born born, Rows *rows, Turn *turn, int k, Sphere row, Sphere column, bool is_self) {
    const real inverse = inverse_root(fmax(turn->r2[k], REAL(1e-20))), r = turn->r2[k] * inverse;
    const real4 neck = born.necks[row.neck_place + column.neck_place];
    const Gains gains = {neck_gain(r, neck.x, neck.y), neck_gain(r, neck.z, neck.w)};
    take_gains(rows, turn, k, gains, FINDS_FORCES ? inverse : 1,
               r <= row.neck_reach + column.neck_reach && !is_self && !is_cut_off(born.tiles, turn->r2[k]));
}

FUNCTION Share take_turn(Born born, Part part, LOCAL const Staged *staged, Rows *rows, int column) {
    Turn turn;
    turn.place = staged->places[TILE_SIZE + column];
    turn.series = staged->series[TILE_SIZE + column];
    turn.share = NO_SHARE;
    FOR_ROWS(k) {
        turn.apart[k] = separation(born.tiles.geometry, xyz(rows->places[k]), xyz(turn.place));
        turn.r2[k] = dot3(turn.apart[k], turn.apart[k]);
    }
    const real nearest = fmin(fmin(turn.r2[0], turn.r2[1]), fmin(turn.r2[2], turn.r2[3]));
    if (are_all_cut_off(born.tiles, nearest))
        return turn.share;
    // One vote for all rows keeps their formulas side by side. The warps with close pairs end last.
    if (DOUBLE_PRECISION || in_any_lane(nearest < born.constants.series_squared)) {
        FOR_ROWS(k) {
            meet_near(born, rows, &turn, k, staged->spheres[row_of_lane(part, k)],
                      staged->spheres[TILE_SIZE + column]);
        }
    } else {
        FOR_ROWS(k) {
            meet_far(born, rows, &turn, k);
        }
    }
    if (HAS_NECKS && in_any_lane(nearest < born.constants.neck_squared)) {
        FOR_ROWS(k) {
            const int row = row_of_lane(part, k);
            meet_neck(born, rows, &turn, k, staged->spheres[row], staged->spheres[TILE_SIZE + column],
                      part.is_diagonal && row == column);
        }
    }
    return turn.share;
}

// Each of the two kernels clears the sums that the other has read or will add to.
FUNCTION void stage_atoms(Born born, Part part, LOCAL Staged *staged) {
    FOR_SIDES(side) {
        const real4 sphere = born.spheres[staged_atom(part, side)];
        const Sphere own = {sphere.x, sphere.y, sphere.x + born.constants.neck_gap / 2,
                            (int)sphere.z * (side == ROWS ? 1 : born.neck_types)};
        staged->spheres[side * TILE_SIZE + part.lane] = own;
        staged->series[side * TILE_SIZE + part.lane] = series_of(sphere.y);
    }
    if (!await_inputs())
        return;
    FOR_SIDES(side) {
        const int atom = staged_atom(part, side);
        staged->places[side * TILE_SIZE + part.lane] =
            with_w(position_of(born.tiles, atom), FINDS_FORCES ? value_of_sum(born.slopes[atom]) : 0);
    }
    if (owns_rows(part))
        (FINDS_FORCES ? born.integrals : born.slopes)[staged_atom(part, ROWS)] = 0;
}

FUNCTION void take_part(Born born, Part part, LOCAL Staged *staged) {
    stage_atoms(born, part, staged);
    SYNC_TILE();
    Rows rows;
    FOR_ROWS(k) {
        rows.places[k] = staged->places[row_of_lane(part, k)];
        rows.series[k] = staged->series[row_of_lane(part, k)];
        rows.shares[k] = NO_SHARE;
    }
    NO_UNROLL for (int turn = part.first_turn; turn < part.first_turn + part.turns; turn++) {
        leave_column_share(part, staged->shares, turn,
                           take_turn(born, part, staged, &rows, column_of_lane(part, turn)));
    }
    Share totals[2];
    add_up_shares(part, staged->shares, rows.shares, totals);
    FOR_SIDES(side) {
        if (adds_to(part, side, born.tiles.atom_count))
#if FINDS_FORCES
            add_force(born.sums, staged_atom(part, side), xyz(totals[side]));
#else
            add_to_sum(born.integrals + staged_atom(part, side), totals[side]);
#endif
    }
}

SIZED_KERNEL(TILE_BLOCK, RESIDENT_BLOCKS)
void born_integrals(PARAMETERS(BORN_INTEGRALS_ARGUMENTS)) {
    READ_AHEAD_IF(FINDS_FORCES || !CULLS_TILES); // of the positions and the slopes
    SHARED Staged staged[TILE_WARPS];
    const Born born = {{NAMES(TILE_ARGUMENTS)}, NAMES(INTEGRAL_ARGUMENTS)};
    const int rounds = count_rounds(born.tiles);
    NO_UNROLL for (int round = 0; round < rounds; round++) {
        take_part(born, find_part(born.tiles, round), staged + WARP_IN_BLOCK);
    }
    AWAIT_INPUTS();
}
