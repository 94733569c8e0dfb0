// Where a virtual site lies, and how its force passes to its parents. site_layout.h has the formulas.
#include "step/newton.cl"
#include "step/site_layout.h"

// The three weighted sums of the parents' positions, or the forces on them.
typedef struct SiteSums {
    mixed3 origin;
    real3 x, y;
} SiteSums;

// Of a matrix, of which a table holds three rows. The fourth components are a vector of their own.
typedef struct Rows {
    mixed3 a, b, c, last;
} Rows;

FUNCTION Rows load_rows(GLOBAL const mixed4 *rows) {
    const mixed4 a = rows[0], b = rows[1], c = rows[2];
    const Rows result = {mixed3_of(a), mixed3_of(b), mixed3_of(c), make_mixed3(a.w, b.w, c.w)};
    return result;
}

FUNCTION mixed3 dotted_with_rows(Rows rows, mixed3 a) {
    return make_mixed3(mixed3_dot(rows.a, a), mixed3_dot(rows.b, a), mixed3_dot(rows.c, a));
}

FUNCTION mixed3 rows_weighted_by(Rows rows, mixed3 a) {
    return mixed3_plus_times(mixed3_plus_times(mixed3_times(rows.a, a.x), rows.b, a.y), rows.c, a.z);
}

// Zero for no length, as in OpenMM.
FUNCTION real inverse_length_of(real3 a) {
    const real square = dot3(a, a);
    return square > 0 ? 1 / sqrt(square) : 0;
}

FUNCTION Matrix3 local_axes(SiteSums sums) {
    const real3 normal = cross_product(sums.x, sums.y);
    const real3 first = times(sums.x, inverse_length_of(sums.x)),
                third = times(normal, inverse_length_of(normal));
    const Matrix3 axes = {first, cross_product(third, first), third};
    return axes;
}

// `box` has the box vectors, and then those whose dot products with a position give its fractions of them.
FUNCTION mixed3 site_position(int kind, SiteSums sums, Rows numbers, GLOBAL const mixed4 *box) {
    if (kind == SITE_AVERAGE)
        return sums.origin;
    if (kind == SITE_OUT_OF_PLANE)
        return mixed3_plus_times(sums.origin, widen(cross_product(sums.x, sums.y)), numbers.last.z);
    if (kind == SITE_LOCAL)
        return mixed3_plus(sums.origin, widen(combination(local_axes(sums), narrow(numbers.last))));
    const bool is_in_box = kind == SITE_SYMMETRY_IN_BOX;
    const mixed3 original = is_in_box ? dotted_with_rows(load_rows(box + 3), sums.origin) : sums.origin;
    const mixed3 copy = mixed3_plus(dotted_with_rows(numbers, original), numbers.last);
    return is_in_box ? rows_weighted_by(load_rows(box), copy) : copy;
}

// The force on a vector, from the force on its unit vector.
FUNCTION real3 through_unit_vector(real3 force, real3 unit, real3 vector) {
    return times(plus_times(force, unit, -dot3(unit, force)), inverse_length_of(vector));
}

FUNCTION SiteSums forces_on_sums(int kind, SiteSums sums, Rows numbers, GLOBAL const mixed4 *box,
                                 mixed3 on_site) {
    const real3 none = make_real3(0, 0, 0), offset = narrow(numbers.last), force = narrow(on_site);
    SiteSums forces = {on_site, none, none};
    real3 on_normal = none;
    if (kind == SITE_OUT_OF_PLANE) {
        on_normal = times(force, offset.z);
    } else if (kind == SITE_LOCAL) {
        const Matrix3 axes = local_axes(sums);
        const real3 on_first = plus_times(times(force, offset.x), cross_product(force, axes.c), offset.y),
                    on_third = plus_times(times(force, offset.z), cross_product(axes.a, force), offset.y);
        forces.x = through_unit_vector(on_first, axes.a, sums.x);
        on_normal = through_unit_vector(on_third, axes.c, cross_product(sums.x, sums.y));
    } else if (kind == SITE_SYMMETRY) {
        forces.origin = rows_weighted_by(numbers, on_site);
    } else if (kind == SITE_SYMMETRY_IN_BOX) {
        // As in OpenMM, where the box's two matrices are the transposes of those in the chain rule.
        forces.origin = dotted_with_rows(
            load_rows(box + 3), rows_weighted_by(numbers, rows_weighted_by(load_rows(box), on_site)));
    }
    forces.x = plus(forces.x, cross_product(sums.y, on_normal));
    forces.y = cross_product(on_normal, sums.x);
    return forces;
}
