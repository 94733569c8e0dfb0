// The function that spreads a source over `order` mesh points along an axis, and gathers its force.
#pragma once

enum { MESH_MAX_ORDER = 8 };

// The window is the cardinal B-spline of its order, with these shares of it replaced by lower orders on the
// same points. All zero is the plain B-spline. The weights still sum to one, and from order 5 on their slopes
// are continuous.
typedef struct WindowBlend {
    double next;   // the two splines of one order less, equally
    double middle; // the middle one of the three splines of two orders less
    double outer;  // the other two of those, equally
} WindowBlend;

static inline double window_plain_share(const WindowBlend *blend) {
    return 1 - blend->next - blend->middle - blend->outer;
}

// A source at mesh coordinate cell + fraction puts weights[i] on point cell + i, for i < order. The slopes
// are the weights' derivatives. Shifting all sources by whole points changes nothing; by half a point, it
// does.
void mesh_spline(int order, double fraction, double *weights, double *slopes);
void window_weights(int order, const WindowBlend *blend, double fraction, double *weights, double *slopes);

// The same weights as polynomials in fraction - 1/2. Each has `order` coefficients, the constant one first.
void window_polynomials(int order, const WindowBlend *blend, double *coefficients);

// The Fourier transform, for a wave that advances by `phase` from one mesh point to the next.
double window_transform(int order, const WindowBlend *blend, double phase);
