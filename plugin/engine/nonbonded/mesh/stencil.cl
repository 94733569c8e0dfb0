// An atom's stencil, which is the mesh points that it spreads to and gathers from. With w the window,
//
//     Q(i, j, k) = the sum over atoms of source w_x(i) w_y(j) w_z(k)
//     force = -source times the gradient of the sum over the stencil of potential(i, j, k) w_x(i) w_y(j)
//     w_z(k)
//
// Sources are scaled, and each term is rounded to an integer, so that sums need not depend on their order.
#include "atoms/device_box.cl"
#include "kernel/sums.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/layout.h"
#include "nonbonded/mesh/sources.cl"
#include "nonbonded/particles/particles.cl"

#if DOUBLE_PRECISION
typedef int64 Term;
#define ROUND_TERM(value) ((int64)rint(value))
#else
typedef int Term;
#define ROUND_TERM(value) ROUND_TO_INT(value)
#endif

// The mesh's size, and the atoms over it.
typedef struct Scene {
    MEMBERS(STENCIL_ARGUMENTS)
} Scene;

typedef struct Stencil {
    int slot;
    real source;
    int first[3]; // the lowest point, not wrapped
    real offsets[3];
} Stencil;

FUNCTION Stencil stencil_of(Scene scene, int slot) {
    const real4 atom = scene.sorted[slot];
    const bool is_atom = atom.x != FAR_AWAY;
    const real3 s = fractional(scene.box, is_atom ? xyz(atom) : make_real3(0, 0, 0));
    const real scaled[3] = {s.x * (real)scene.size.x, s.y * (real)scene.size.y, s.z * (real)scene.size.z};
    Stencil stencil;
    stencil.slot = slot;
    stencil.source = DISPERSION ? root_c6(scene.lj[slot]) : atom.w;
    stencil.source = is_atom ? stencil.source : 0;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        stencil.first[axis] = (int)floor(scaled[axis]);
        stencil.offsets[axis] = scaled[axis] - floor(scaled[axis]);
    }
    return stencil;
}

typedef struct Spline {
    real weights[ORDER], slopes[ORDER];
} Spline;

// WINDOW has the coefficients of window_polynomials in model/ewald/window.h.
FUNCTION Spline spline_at(real offset) {
    const real window[ORDER * ORDER] = {WINDOW}, t = offset - REAL(0.5);
    Spline spline;
    UNROLL for (int i = 0; i < ORDER; i++) {
        real weight = window[i * ORDER + ORDER - 1], slope = (ORDER - 1) * weight;
        UNROLL for (int power = ORDER - 2; power >= 0; power--) {
            weight = fma(weight, t, window[i * ORDER + power]);
            if (power > 0)
                slope = fma(slope, t, (real)power * window[i * ORDER + power]);
        }
        spline.weights[i] = weight;
        spline.slopes[i] = slope;
    }
    return spline;
}

FUNCTION int modulo(int index, int size) {
    return wrapped(index % size + size, size);
}

// Indexing by a variable would move the array out of the registers.
FUNCTION real pick(const real *values, int index) {
    real picked = values[0];
    UNROLL for (int i = 1; i < ORDER; i++) {
        picked = i == index ? values[i] : picked;
    }
    return picked;
}

// `slope` is the gradient of the potential, in mesh coordinates.
FUNCTION void add_mesh_force(Scene scene, Stencil stencil, real3 slope, GLOBAL ForceSum *sums) {
    real3 gradient = times(scene.box->reciprocal[0], slope.x * (real)scene.size.x);
    gradient = plus_times(gradient, scene.box->reciprocal[1], slope.y * (real)scene.size.y);
    gradient = plus_times(gradient, scene.box->reciprocal[2], slope.z * (real)scene.size.z);
    add_force(sums, stencil.slot, times(gradient, -stencil.source));
}

#define STENCIL_LINES (ORDER * ORDER)

// One of the stencil's lines along x. Neighbouring lines add to neighbouring points.
FUNCTION void spread_line(MeshSize size, Stencil stencil, int line, real scale, GLOBAL SourceSum *sources) {
    const int j = line / ORDER, k = line % ORDER;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    const real weight = stencil.source * scale * pick(y.weights, j) * pick(z.weights, k);
    sources += modulo(stencil.first[1] + j, size.y) * size.z + modulo(stencil.first[2] + k, size.z);
    int plane = modulo(stencil.first[0], size.x);
    UNROLL for (int i = 0; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        ADD_SOURCE(sources + plane * size.y * size.z, ROUND_TERM(weight * x.weights[i]));
    }
}

// The force from one of the stencil's planes across z. Neighbouring planes read neighbouring points.
FUNCTION void gather_plane(Scene scene, Stencil stencil, int k, GLOBAL const real *RESTRICT potential,
                           GLOBAL ForceSum *sums) {
    const MeshSize size = scene.size;
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    const int depth = modulo(stencil.first[2] + k, size.z), first_row = modulo(stencil.first[1], size.y);
    real3 sum = make_real3(0, 0, 0);
    int plane = modulo(stencil.first[0], size.x);
    UNROLL for (int i = 0; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        real value = 0, y_slope = 0;
        UNROLL for (int j = 0, row = first_row; j < ORDER; j++, row = wrapped(row + 1, size.y)) {
            const real point = potential[(plane * size.y + row) * size.z + depth];
            value += point * y.weights[j];
            y_slope += point * y.slopes[j];
        }
        sum = plus(sum, make_real3(value * x.slopes[i], y_slope * x.weights[i], value * x.weights[i]));
    }
    const real weight = pick(z.weights, k);
    add_mesh_force(scene, stencil, make_real3(sum.x * weight, sum.y * weight, sum.z * pick(z.slopes, k)),
                   sums);
}
