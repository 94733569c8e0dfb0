#include "model/lennard_jones/soft_core.h"

#include <math.h>

#define LAMBDA_ROUNDING 1e-9 // this far outside 0 to 1 is at the end
#define FARTHEST 1e30        // x^6

typedef struct Power {
    double value, slope;
} Power;

static Power power_of(double base, double exponent) {
    base = base < 0 && base > -LAMBDA_ROUNDING ? 0 : base;
    return (Power){pow(base, exponent), exponent == 0 ? 0 : exponent * pow(base, exponent - 1)};
}

Status soft_core_evaluate(const Coupling *coupling, int index, const double *globals, SoftCore *core) {
    double knobs[KNOB_COUNT];
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        knobs[knob] = coupling->globals[knob] == NO_GLOBAL ? coupling->constants[knob]
                                                           : globals[coupling->globals[knob]];
    const double alpha = knobs[KNOB_ALPHA], a = knobs[KNOB_A], b = knobs[KNOB_B], c = knobs[KNOB_C];
    if (!(alpha >= 0 && a >= 0 && b >= 0 && c >= 1 && c <= MAX_SOFT_CORE_POWER))
        return status_fail(
            STATUS_INVALID,
            "the soft core of coupling %d has alpha = %g, a = %g, b = %g and c = %g, but none may "
            "be negative, and c must be from 1 to %d",
            index, alpha, a, b, c, MAX_SOFT_CORE_POWER);
    const bool is_reversed = coupling->is_reversed && coupling->globals[KNOB_SCALE] != NO_GLOBAL;
    const double lambda = is_reversed ? 1 - knobs[KNOB_SCALE] : knobs[KNOB_SCALE],
                 sign = is_reversed ? -1 : 1;
    const double width = coupling->kind == SOFT_CORE_GAPSYS ? 26.0 / 7 * pow(alpha, 6) : alpha;
    const Power scale = power_of(lambda, a), softness = power_of(1 - lambda, b);
    if (!isfinite(scale.value) || !isfinite(width * softness.value))
        return status_fail(
            STATUS_INVALID,
            "the scale parameter of coupling %d is %g, where its soft core is not defined: keep "
            "it from 0 to 1",
            index, knobs[KNOB_SCALE]);
    const bool is_steep = !isfinite(scale.slope) || !isfinite(softness.slope);
    *core = (SoftCore){.kind = coupling->kind,
                       .scale = scale.value,
                       .softness = width * softness.value,
                       .power = c,
                       .mix = knobs[KNOB_INTERPOLATION],
                       .scale_slope = is_steep ? 0 : sign * scale.slope,
                       .softness_slope = is_steep ? 0 : -sign * width * softness.slope,
                       .is_steep = is_steep};
    return STATUS_OK;
}

// u of alchemy.h; x times its derivative by x; its derivative by the softness.
typedef struct Shape {
    double value, stretch, by_softness;
} Shape;

static Shape beutler_shape(double y, double share, double inverse, double power) {
    const double slope = -6 * y * (2 * y - 1);
    return (Shape){y * (y - 1), slope * share, slope * inverse * (1 / power)};
}

static Shape beutler(double x6, double softness, double power) {
    const double raised = pow(x6, power / 6), inverse = 1 / (softness + raised);
    return beutler_shape(pow(inverse, 6 / power), raised * inverse, inverse, power);
}

static Shape gapsys(double x6, double softness) {
    if (x6 >= softness)
        return beutler_shape(1 / x6, 1, 0, 1);
    const double y = 1 / softness, t = pow(x6 * y, 1.0 / 6);
    const double repulsion = y * y * ((78 * t - 168) * t + 91), attraction = y * ((21 * t - 48) * t + 28);
    const double stretch = t * y * (y * (156 * t - 168) - (42 * t - 48));
    return (Shape){repulsion - attraction, stretch, y * (attraction - 2 * repulsion - stretch / 6)};
}

static inline Shape shape_at(const SoftCore *core, double x6) {
    x6 = x6 < FARTHEST ? x6 : FARTHEST;
    if (core->kind == SOFT_CORE_GAPSYS)
        return gapsys(x6, core->softness);
    if (core->power != 6)
        return beutler(x6, core->softness, core->power);
    const double y = 1 / (core->softness + x6);
    return beutler_shape(y, x6 * y, y, 6);
}

// Zero times an overflow is zero.
static double weighted(double weight, double value) {
    return weight == 0 ? 0 : weight * value;
}

typedef struct Blend {
    double sigma, sigma6, strength;
} Blend;

static Blend blend_of(const SoftCore *core, const PairEnds *ends) {
    const double sigma = (1 - core->mix) * ends->sigma[0] + core->mix * ends->sigma[1],
                 sigma2 = sigma * sigma;
    return (Blend){sigma, sigma2 * sigma2 * sigma2,
                   (1 - core->mix) * ends->strength[0] + core->mix * ends->strength[1]};
}

// All but the force, from a shape that has the reshaping's factor.
static SoftPair pair_of(const SoftCore *core, const PairEnds *ends, Blend blend, Shape u,
                        const Reshaping *reshaping) {
    const double repulsion = blend.sigma6 * blend.sigma6 * reshaping->added12.energy,
                 attraction = blend.sigma6 * reshaping->added6.energy;
    const double energy = u.value + repulsion - attraction, weight = core->scale * blend.strength;
    const double widening = 12 * repulsion - 6 * attraction - u.stretch;
    SoftPair pair = {.term.energy = weighted(weight, energy),
                     .by_sigma = blend.sigma == 0 ? 0 : weighted(weight, widening) / blend.sigma,
                     .by_strength = weighted(core->scale, energy),
                     .by_scale = weighted(core->scale_slope * blend.strength, energy) +
                                 weighted(weight * core->softness_slope, u.by_softness)};
    pair.by_mix = weighted(ends->sigma[1] - ends->sigma[0], pair.by_sigma) +
                  weighted(ends->strength[1] - ends->strength[0], pair.by_strength);
    return pair;
}

static Shape plus_shape(Shape sum, Shape u, double weight) {
    return (Shape){sum.value + weight * u.value, sum.stretch + weight * u.stretch,
                   sum.by_softness + weight * u.by_softness};
}

SoftPair soft_pair(const SoftCore *core, const PairEnds *ends, double r2, const Reshaping *reshaping) {
    const Blend blend = blend_of(core, ends);
    const Interaction factor = reshaping->factor;
    const Shape u = shape_at(core, r2 * r2 * r2 / blend.sigma6);
    SoftPair pair = pair_of(core, ends, blend, plus_shape((Shape){0}, u, factor.energy), reshaping);
    const double force = (r2 > 0 ? -factor.energy * u.stretch / r2 : 0) + weighted(factor.force, u.value) +
                         blend.sigma6 * (blend.sigma6 * reshaping->added12.force - reshaping->added6.force);
    pair.term.force = weighted(core->scale * blend.strength, force);
    return pair;
}

SoftPair soft_pair_sum(const SoftCore *core, const PairEnds *ends, const QuadratureNode *nodes, int count,
                       const Reshaping *added) {
    const Blend blend = blend_of(core, ends);
    const double inverse6 = 1 / blend.sigma6;
    Shape sum = {0};
    for (int i = 0; i < count; i++)
        sum = plus_shape(sum, shape_at(core, nodes[i].r6 * inverse6), nodes[i].weight);
    return pair_of(core, ends, blend, sum, added);
}
