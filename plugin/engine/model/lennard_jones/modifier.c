#include "model/lennard_jones/modifier.h"

#include <math.h>

// Simpson's rule in log r is exact to rounding with this many steps over a usual switching range.
enum { QUADRATURE_STEPS = 4096 };

ModifiedPower modified_power(Modifier modifier, int power, double switch_distance, double cutoff) {
    const double start = modifier_is_switch(modifier) ? switch_distance : cutoff, half = power / 2.0;
    ModifiedPower term = {.modifier = modifier, .power = power, .start = start, .cutoff = cutoff};
    if (modifier == MODIFIER_POTENTIAL_SHIFT) {
        term.shift = pow(cutoff, -power);
    } else if (modifier == MODIFIER_CHARMM_FORCE_SWITCH) {
        term.shift = pow(start * cutoff, -half);
        term.scale = 1 / (1 - pow(start / cutoff, half));
        term.root_at_cutoff = pow(cutoff, -half);
    } else if (modifier == MODIFIER_GROMACS_FORCE_SWITCH) {
        // The added force must cancel the plain one and its slope at the cutoff.
        const double width = cutoff - start, force = power * pow(cutoff, -power - 1);
        const double drop = force * (power + 1) * width / cutoff;
        term.cubic = -(3 * force + drop) / (3 * width * width);
        term.quartic = (2 * force + drop) / (4 * pow(width, 3));
        term.shift = pow(cutoff, -power) - (term.cubic + term.quartic * width) * pow(width, 3);
    }
    return term;
}

// The share of the potential that the quintic switch removes.
static double switched_off(double t) {
    return t * t * t * (10 - 15 * t + 6 * t * t);
}

static Interaction plain_power(int power, double r) {
    const double inverse = 1 / r;
    double root = inverse;
    for (int n = 2; n < power; n += 2)
        root *= inverse;
    return (Interaction){root * root, power * root * root * inverse * inverse};
}

static Interaction charmm_switched(const ModifiedPower *term, Interaction plain) {
    const double root = sqrt(plain.energy), gap = root - term->root_at_cutoff;
    return (Interaction){term->scale * gap * gap, term->scale * plain.force * gap / root};
}

Interaction modified_power_factor(const ModifiedPower *term, double r) {
    if (term->modifier != MODIFIER_POTENTIAL_SWITCH || r <= term->start)
        return (Interaction){1, 0};
    const double width = term->cutoff - term->start, t = (r - term->start) / width;
    return (Interaction){1 - switched_off(t), 30 * t * t * (1 - t) * (1 - t) / (width * r)};
}

Interaction modified_power_addition(const ModifiedPower *term, double r) {
    const double beyond = r - term->start;
    if (term->modifier < MODIFIER_CHARMM_FORCE_SWITCH || beyond <= 0)
        return (Interaction){-term->shift, 0};
    if (term->modifier == MODIFIER_GROMACS_FORCE_SWITCH)
        return (Interaction){-term->shift - (term->cubic + term->quartic * beyond) * beyond * beyond * beyond,
                             (3 * term->cubic + 4 * term->quartic * beyond) * beyond * beyond / r};
    const Interaction plain = plain_power(term->power, r), switched = charmm_switched(term, plain);
    return (Interaction){switched.energy - plain.energy, switched.force - plain.force};
}

Interaction modified_power_at(const ModifiedPower *term, double r) {
    const Interaction plain = plain_power(term->power, r);
    if (term->modifier == MODIFIER_CHARMM_FORCE_SWITCH && r > term->start)
        return charmm_switched(term, plain);
    const Interaction factor = modified_power_factor(term, r), addition = modified_power_addition(term, r);
    return (Interaction){plain.energy * factor.energy + addition.energy,
                         plain.force * factor.energy + plain.energy * factor.force + addition.force};
}

// The integral of r^2 (r - start)^n over the switching range.
static double polynomial_moment(const ModifiedPower *term, int n) {
    const double start = term->start, width = term->cutoff - start;
    return pow(width, n + 1) *
           (start * start / (n + 1) + 2 * start * width / (n + 2) + width * width / (n + 3));
}

static double left_out_in_switch(const ModifiedPower *term) {
    if (term->modifier == MODIFIER_GROMACS_FORCE_SWITCH) // exact, so that it may start at zero
        return term->shift * polynomial_moment(term, 0) + term->cubic * polynomial_moment(term, 3) +
               term->quartic * polynomial_moment(term, 4);
    const double start = term->start, step = log(term->cutoff / start) / QUADRATURE_STEPS;
    double sum = term->shift * pow(start, 3);
    for (int i = 1; i <= QUADRATURE_STEPS; i++) {
        const double beyond = start * expm1(i * step), r = start + beyond, plain = pow(r, -term->power);
        const double missing = term->modifier == MODIFIER_POTENTIAL_SWITCH
                                   ? plain * switched_off(beyond / (term->cutoff - start))
                                   : plain - modified_power_at(term, r).energy;
        sum += (i == QUADRATURE_STEPS ? 1 : 2 + 2 * (i % 2)) * missing * r * r * r;
    }
    return sum * step / 3;
}

double modified_power_left_out(const ModifiedPower *term) {
    const double inside = term->shift * pow(term->start, 3) / 3;
    const double outside = pow(term->cutoff, 3 - term->power) / (term->power - 3);
    return inside + outside + (modifier_is_switch(term->modifier) ? left_out_in_switch(term) : 0);
}
