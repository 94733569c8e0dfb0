#include "model/soft_core.h"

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

static Shape beutler(double x6, double softness, double power) {
    const double raised = power == 6 ? x6 : pow(x6, power / 6), inverse = 1 / (softness + raised);
    const double y = power == 6 ? inverse : pow(inverse, 6 / power), slope = -6 * y * (2 * y - 1);
    return (Shape){y * (y - 1), slope * raised * inverse, slope * inverse / power};
}

static Shape gapsys(double x6, double softness) {
    if (x6 >= softness) {
        const double y = 1 / x6;
        return (Shape){y * (y - 1), -6 * y * (2 * y - 1), 0};
    }
    const double y = 1 / softness, t = pow(x6 * y, 1.0 / 6);
    const double repulsion = y * y * ((78 * t - 168) * t + 91), attraction = y * ((21 * t - 48) * t + 28);
    const double stretch = t * y * (y * (156 * t - 168) - (42 * t - 48));
    return (Shape){repulsion - attraction, stretch, y * (attraction - 2 * repulsion - stretch / 6)};
}

// Zero times an overflow is zero.
static double weighted(double weight, double value) {
    return weight == 0 ? 0 : weight * value;
}

SoftPair soft_pair(const SoftCore *core, const PairEnds *ends, double r2, const Reshaping *reshaping) {
    const double sigma = (1 - core->mix) * ends->sigma[0] + core->mix * ends->sigma[1];
    const double strength = (1 - core->mix) * ends->strength[0] + core->mix * ends->strength[1];
    const double sigma2 = sigma * sigma, sigma6 = sigma2 * sigma2 * sigma2;
    const double x6 = fmin(r2 * r2 * r2 / sigma6, FARTHEST);
    const Shape u = core->kind == SOFT_CORE_GAPSYS ? gapsys(x6, core->softness)
                                                   : beutler(x6, core->softness, core->power);

    const Interaction factor = reshaping->factor, added12 = reshaping->added12, added6 = reshaping->added6;
    const double energy = factor.energy * u.value + sigma6 * (sigma6 * added12.energy - added6.energy);
    const double force = (r2 > 0 ? -factor.energy * u.stretch / r2 : 0) + weighted(factor.force, u.value) +
                         sigma6 * (sigma6 * added12.force - added6.force);
    const double widening =
        sigma6 * (12 * sigma6 * added12.energy - 6 * added6.energy) - factor.energy * u.stretch;

    const double weight = core->scale * strength;
    SoftPair pair = {.term = {weighted(weight, energy), weighted(weight, force)},
                     .by_sigma = sigma == 0 ? 0 : weighted(weight, widening) / sigma,
                     .by_strength = weighted(core->scale, energy),
                     .by_scale = weighted(core->scale_slope * strength, energy) +
                                 weighted(weight * core->softness_slope, factor.energy * u.by_softness)};
    pair.by_mix = weighted(ends->sigma[1] - ends->sigma[0], pair.by_sigma) +
                  weighted(ends->strength[1] - ends->strength[0], pair.by_strength);
    return pair;
}
