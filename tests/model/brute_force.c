#include "model/brute_force.h"

#include "base/memory.h"
#include "support/check.h"

// A function of the distance, and its derivative.
typedef struct Curve {
    double value, slope;
} Curve;

static Curve plus(Curve sum, double scale, Curve term) {
    return scale == 0 ? sum : (Curve){sum.value + scale * term.value, sum.slope + scale * term.slope};
}

static Curve inverse_power(double r, int power) {
    const double value = pow(r, -power);
    return (Curve){value, -power * value / r};
}

static Curve smooth_part(const Split *split, double r) {
    return (Curve){split_potential(split, r), -r * split_force(split, r)};
}

static Curve gromacs_force_switch(double r, int p, double s, double c) {
    const double a = -p * ((p + 4) * c - (p + 1) * s) / (pow(c, p + 2) * pow(c - s, 2));
    const double b = p * ((p + 3) * c - (p + 1) * s) / (pow(c, p + 2) * pow(c - s, 3));
    const double x = fmax(r - s, 0), at_cutoff = pow(c, -p) - a / 3 * pow(c - s, 3) - b / 4 * pow(c - s, 4);
    const Curve added = {a / 3 * pow(x, 3) + b / 4 * pow(x, 4) + at_cutoff, a * x * x + b * pow(x, 3)};
    return plus(inverse_power(r, p), -1, added);
}

static Curve modified_power_curve(const Model *model, Modifier modifier, int power, double r) {
    const double s = model->spec.switch_distance, c = model->lj_cutoff;
    const Curve plain = inverse_power(r, power);
    const int half = power / 2;
    if (modifier == MODIFIER_POTENTIAL_SHIFT)
        return (Curve){plain.value - pow(c, -power), plain.slope};
    if (modifier == MODIFIER_GROMACS_FORCE_SWITCH)
        return gromacs_force_switch(r, power, s, c);
    if (modifier == MODIFIER_CHARMM_FORCE_SWITCH) {
        if (r <= s)
            return (Curve){plain.value - pow(s * c, -half), plain.slope};
        const Curve root = inverse_power(r, half);
        const double gap = root.value - pow(c, -half), scale = pow(c, half) / (pow(c, half) - pow(s, half));
        return (Curve){scale * gap * gap, 2 * scale * gap * root.slope};
    }
    if (modifier == MODIFIER_NONE || r <= s)
        return plain;
    const double x = (c - r) / (c - s), value = 10 * pow(x, 3) - 15 * pow(x, 4) + 6 * pow(x, 5);
    const double slope = -(30 * x * x - 60 * pow(x, 3) + 30 * pow(x, 4)) / (c - s);
    return (Curve){plain.value * value, plain.slope * value + plain.value * slope};
}

static Curve lennard_jones(const Model *model, Modifier modifier, PairCoefficients pair, double r) {
    Curve sum = plus((Curve){0}, pair.c12, modified_power_curve(model, modifier, 12, r));
    sum = plus(sum, -pair.c6, modified_power_curve(model, modifier, 6, r));
    return pair.c4 == 0 ? sum : plus(sum, -pair.c4, modified_power_curve(model, modifier, 4, r));
}

static PairCoefficients from_sigma(double sigma, double epsilon) {
    return (PairCoefficients){4 * epsilon * pow(sigma, 12), 4 * epsilon * pow(sigma, 6), 0};
}

PairCoefficients brute_force_coefficients(const Model *model, int i, int j) {
    const PairAdditions *additions = &model->spec.additions;
    if (additions->mixing == MIXING_TABLE)
        return additions->table[additions->types[i] * additions->type_count + additions->types[j]];
    const Parameters *a = &model->particles[i], *b = &model->particles[j];
    return from_sigma(additions->mixing == MIXING_GEOMETRIC ? sqrt(a->sigma * b->sigma)
                                                            : (a->sigma + b->sigma) / 2,
                      sqrt(a->epsilon * b->epsilon));
}

static double relative_dielectric(const ModelSpec *spec) {
    return spec->additions.relative_dielectric == 0 ? 1 : spec->additions.relative_dielectric;
}

static Curve reaction_field(const ModelSpec *spec, double r) {
    const double ratio = relative_dielectric(spec) / fmax(spec->solvent_dielectric, 1e-100);
    const double cutoff = spec->cutoff, k = (1 - ratio) / (2 + ratio) / pow(cutoff, 3);
    return (Curve){k * (r * r - cutoff * cutoff) - 1 / cutoff, 2 * k * r};
}

static double charge_product(const Model *model, int i, int j) {
    return COULOMB_CONSTANT / relative_dielectric(&model->spec) * model->particles[i].charge *
           model->particles[j].charge;
}

static double source_product(const Model *model, int i, int j) {
    return sqrt(fmax(brute_force_coefficients(model, i, i).c6, 0) *
                fmax(brute_force_coefficients(model, j, j).c6, 0));
}

typedef struct Curves {
    Curve coulomb, lennard_jones;
} Curves;

static Curves without_smooth_parts(const Model *model, int i, int j, Curves sum, double r) {
    if (method_is_ewald_sum(model->spec.method))
        sum.coulomb = plus(sum.coulomb, -charge_product(model, i, j), smooth_part(&model->coulomb.split, r));
    if (model->spec.method == METHOD_LJPME)
        sum.lennard_jones =
            plus(sum.lennard_jones, source_product(model, i, j), smooth_part(&model->dispersion.split, r));
    return sum;
}

static Curves pair_curves(const Model *model, int i, int j, double r) {
    const ModelSpec *spec = &model->spec;
    const PairCoefficients pair = brute_force_coefficients(model, i, j);
    Curves sum = {.coulomb = plus((Curve){0}, charge_product(model, i, j), inverse_power(r, 1))};
    if (spec->method == METHOD_NO_CUTOFF || r <= model->lj_cutoff)
        sum.lennard_jones = lennard_jones(model, model->modifier, pair, r);
    if (spec->method == METHOD_LJPME)
        sum.lennard_jones.value -=
            lennard_jones(model, MODIFIER_NONE, pair, spec->cutoff).value +
            source_product(model, i, j) * split_potential(&model->dispersion.split, spec->cutoff);
    if (spec->method == METHOD_CUTOFF_NON_PERIODIC || spec->method == METHOD_CUTOFF_PERIODIC)
        sum.coulomb = plus(sum.coulomb, charge_product(model, i, j), reaction_field(spec, r));
    return without_smooth_parts(model, i, j, sum, r);
}

static Curves exception_curves(const Model *model, int index, double r) {
    const ModelSpec *spec = &model->spec;
    const int i = spec->exceptions[index].atoms[0], j = spec->exceptions[index].atoms[1];
    const Parameters *own = &model->exceptions[index];
    Curves sum = {
        plus((Curve){0}, COULOMB_CONSTANT / relative_dielectric(spec) * own->charge, inverse_power(r, 1)),
        lennard_jones(model, MODIFIER_NONE, from_sigma(own->sigma, own->epsilon), r)};
    if (spec->additions.full_reaction_field && r <= spec->cutoff)
        sum.coulomb = plus(sum.coulomb, charge_product(model, i, j), reaction_field(spec, r));
    return without_smooth_parts(model, i, j, sum, r);
}

static double distance(const Box *box, const double *positions, size_t i, size_t j, double delta[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        delta[axis] = positions[3 * i + axis] - positions[3 * j + axis];
    for (int axis = 2; box && axis >= 0; axis--) {
        const double images = floor(delta[axis] / box->vectors[axis][axis] + 0.5);
        for (int component = 0; component < 3; component++)
            delta[component] -= images * box->vectors[axis][component];
    }
    return sqrt(delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2]);
}

static void apply(Curves curves, double r, const double delta[3], size_t i, size_t j, double *forces,
                  Analysis *analysis) {
    analysis->coulomb += curves.coulomb.value;
    analysis->lennard_jones += curves.lennard_jones.value;
    for (size_t axis = 0; r > 0 && axis < 3; axis++) {
        const double force = -(curves.coulomb.slope + curves.lennard_jones.slope) * delta[axis] / r;
        forces[3 * i + axis] += force;
        forces[3 * j + axis] -= force;
        for (int row = 0; row < 3; row++)
            analysis->virial[row][axis] += delta[row] * force;
    }
}

void brute_force_analyze(const Model *model, const Box *box, const double *positions, double *forces,
                         Analysis *analysis) {
    const ModelSpec *spec = &model->spec;
    double delta[3];
    for (int index = 0; index < spec->exception_count; index++) {
        const size_t i = spec->exceptions[index].atoms[0], j = spec->exceptions[index].atoms[1];
        const double r = distance(spec->periodic_exceptions ? box : NULL, positions, i, j, delta);
        apply(exception_curves(model, index, r), r, delta, i, j, forces, analysis);
    }
    int *last_excluded_by; // plus one
    CHECK_OK(ALLOCATE(last_excluded_by, spec->particle_count));
    for (int i = 0; i < spec->particle_count; i++) {
        for (int index = 0; index < spec->exception_count; index++)
            for (int end = 0; end < 2; end++)
                if (spec->exceptions[index].atoms[end] == i)
                    last_excluded_by[spec->exceptions[index].atoms[1 - end]] = i + 1;
        for (int j = 0; j < i; j++) {
            const double r = distance(method_is_periodic(spec->method) ? box : NULL, positions, i, j, delta);
            if (last_excluded_by[j] != i + 1 && (spec->method == METHOD_NO_CUTOFF || r <= spec->cutoff))
                apply(pair_curves(model, i, j, r), r, delta, i, j, forces, analysis);
        }
    }
    free(last_excluded_by);
}

double brute_force_direct(const Model *model, const Box *box, const double *positions, double *forces) {
    Analysis analysis = {0};
    brute_force_analyze(model, box, positions, forces, &analysis);
    return analysis.coulomb + analysis.lennard_jones;
}
