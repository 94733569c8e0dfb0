// The influence function that model/ewald/mesh_plan.h defines, for the present box.
#include "atoms/device_box.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/layout.h"

// The value and the slope, each by cubic interpolation.
FUNCTION real2 spectrum_at(TABLE(real2) table, int table_size, real place) {
    const int first = (int)clamped(place - 1, 0, (real)(table_size - 4));
    const real t = place - (real)first;
    const real weights[4] = {(1 - t) * (t - 2) * (t - 3) / 6, t * (t - 2) * (t - 3) / 2,
                             t * (t - 1) * (3 - t) / 2, t * (t - 1) * (t - 2) / 6};
    real2 sum = MAKE(real2, (real)0, (real)0);
    UNROLL for (int i = 0; i < 4; i++) {
        sum.x += weights[i] * table[first + i].x;
        sum.y += weights[i] * table[first + i].y;
    }
    return sum;
}

FUNCTION real strained(Strain strain, real3 a, real3 b) {
    return component(a, strain.row) * component(b, strain.column);
}

// `factors` holds (weight, mean, square, frequency) for each axis. With `spread` the D of mesh_plan.h,
//
//     G = strength spectrum(|k|) weight_x weight_y weight_z / D
//
// With a strain e it returns -V d(G / V)/de instead, which sums to that component of the virial.
FUNCTION real influence_at(GLOBAL const DeviceBox *box, const real4 *factors, Strain strain,
                           TABLE(real2) table, int table_size, real entries_per_wave_number) {
    real3 wave = make_real3(0, 0, 0), mean = make_real3(0, 0, 0);
    real spread = 0, strained_spread = 0, weight = 1;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const real3 unit = times(box->reciprocal[axis], TWO_PI);
        const real4 factor = factors[axis];
        weight *= factor.x;
        spread += factor.z * dot3(unit, unit) + 2 * factor.y * dot3(unit, mean);
        strained_spread += factor.z * strained(strain, unit, unit) +
                           factor.y * (strained(strain, unit, mean) + strained(strain, mean, unit));
        mean = plus_times(mean, unit, factor.y);
        wave = plus_times(wave, unit, factor.w);
    }
    const real k = sqrt(dot3(wave, wave));
    if (!DISPERSION && k == 0)
        return 0;
    const real2 spectrum = spectrum_at(table, table_size, k * entries_per_wave_number);
    weight *= DISPERSION ? -1 : COULOMB_CONSTANT / spread;
    if (!strain.is_set)
        return weight * spectrum.x;
    const real scaling =
        (real)(strain.row == strain.column) - (DISPERSION ? 0 : 2 * strained_spread / spread);
    return weight * (spectrum.x * scaling + (k > 0 ? spectrum.y * strained(strain, wave, wave) / k : 0));
}

// A thread takes one mode, and stores G / V. `axis_factors` has the order of the spectrum.
SIZED_KERNEL(MESH_BLOCK, 1)
void compute_influence(PARAMETERS(INFLUENCE_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int sizes[3] = {shape.x.first * shape.x.second, shape.y.first * shape.y.second,
                          shape.z.first * shape.z.second};
    const int width = shape.y.second * shape.group_lines, plane = GLOBAL_ID / width,
              across = GLOBAL_ID % width;
    const int group = plane / sizes[0], x = plane % sizes[0];
    const int line = group * shape.group_lines + across % shape.group_lines;
    if (line >= shape.y.first * shape.row) // the padding stays zero
        return;
    const int indices[3] = {x % shape.x.first * shape.x.second + x / shape.x.first,
                            line / shape.row * shape.y.second + across / shape.group_lines, line % shape.row};
    real4 factors[3], mirrored[3];
    int start = 0;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const real4 factor = axis_factors[start + indices[axis]];
        const real sign = -2 * factor.w == (real)sizes[axis] ? -1 : 1;
        factors[axis] = factor;
        mirrored[axis] = MAKE(real4, factor.x, sign * factor.y, factor.z, sign * factor.w);
        start += sizes[axis];
    }
    influence[GLOBAL_ID] = (influence_at(box, factors, strain, table, table_size, entries_per_wave_number) +
                            influence_at(box, mirrored, strain, table, table_size, entries_per_wave_number)) *
                           (box->reciprocal[0].x * box->reciprocal[1].y * box->reciprocal[2].z / 2);
}
