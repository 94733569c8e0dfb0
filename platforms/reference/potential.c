// Terms with a zero coefficient are skipped, so that particles without them may share a point.
#include "reference/potential.h"

#include "model/alchemy/perturbation.h"

static void add_coulomb(Interaction *sum, double product, double r) {
    if (product == 0)
        return;
    sum->energy += product / r;
    sum->force += product / (r * r * r);
}

static void add_reaction_field(Interaction *sum, const Model *model, double product, double r) {
    sum->energy += product * (model->reaction_field_k * r * r - model->reaction_field_c);
    sum->force -= product * 2 * model->reaction_field_k;
}

static void add_smooth_part(Interaction *sum, const Split *split, double strength, double r) {
    if (strength == 0)
        return;
    sum->energy += strength * split_potential(split, r);
    sum->force += strength * split_force(split, r);
}

static void add_power(Interaction *sum, const ModifiedPower *power, double coefficient, double r) {
    if (coefficient == 0)
        return;
    const Interaction term = modified_power_at(power, r);
    sum->energy += coefficient * term.energy;
    sum->force += coefficient * term.force;
}

static PairCoefficients from_sigma_squared(double square, double epsilon) {
    const double sixth = square * square * square;
    return (PairCoefficients){.c12 = 4 * epsilon * sixth * sixth, .c6 = 4 * epsilon * sixth};
}

static PairCoefficients coefficients_of(const Model *model, int i, int j) {
    const PairAdditions *additions = &model->spec.additions;
    if (additions->mixing == MIXING_TABLE)
        return additions->table[additions->types[i] * additions->type_count + additions->types[j]];
    const Parameters *a = &model->particles[i], *b = &model->particles[j];
    if (a->epsilon == 0 || b->epsilon == 0)
        return (PairCoefficients){0};
    const double mean = (a->sigma + b->sigma) / 2;
    return from_sigma_squared(additions->mixing == MIXING_GEOMETRIC ? a->sigma * b->sigma : mean * mean,
                              sqrt(a->epsilon) * sqrt(b->epsilon));
}

static Interaction unmodified(PairCoefficients pair, double r) {
    if (pair.c12 == 0 && pair.c6 == 0 && pair.c4 == 0)
        return (Interaction){0};
    const double square = 1 / (r * r), sixth = square * square * square;
    const double c12 = pair.c12 * sixth * sixth, c6 = pair.c6 * sixth, c4 = pair.c4 * square * square;
    return (Interaction){c12 - c6 - c4, (12 * c12 - 6 * c6 - 4 * c4) * square};
}

static Interaction modified(const Model *model, PairCoefficients pair, double r) {
    if (model->modifier == MODIFIER_NONE)
        return unmodified(pair, r);
    Interaction sum = {0};
    add_power(&sum, &model->power12, pair.c12, r);
    add_power(&sum, &model->power6, -pair.c6, r);
    add_power(&sum, &model->power4, -pair.c4, r);
    return sum;
}

static double source_product(const Model *model, int i, int j) {
    return model_dispersion_source(model, i) * model_dispersion_source(model, j);
}

static Interaction van_der_waals(const Model *model, int i, int j, double r) {
    if ((model->spec.additions.lj_cutoff > 0 && r > model->lj_cutoff) || model_is_soft(model, i) ||
        model_is_soft(model, j))
        return (Interaction){0};
    const PairCoefficients pair = coefficients_of(model, i, j);
    Interaction sum = modified(model, pair, r);
    if (model->spec.method == METHOD_LJPME) {
        const double product = source_product(model, i, j);
        Interaction at_cutoff = unmodified(pair, model->lj_cutoff);
        add_smooth_part(&sum, &model->dispersion.split, product, r);
        add_smooth_part(&at_cutoff, &model->dispersion.split, product, model->lj_cutoff);
        sum.energy -= at_cutoff.energy;
    }
    return sum;
}

static double charge_product(const Model *model, int i, int j) {
    return model->coulomb_constant * model->particles[i].charge * model->particles[j].charge;
}

static Interaction coulomb_of(const Model *model, double product, double r, bool is_excluded) {
    Interaction sum = {0};
    if (!is_excluded)
        add_coulomb(&sum, product, r);
    if (method_is_ewald_sum(model->spec.method))
        add_smooth_part(&sum, &model->coulomb.split, -product, r);
    else if (!is_excluded || (model->spec.additions.full_reaction_field && r <= model->spec.cutoff))
        add_reaction_field(&sum, model, product, r);
    return sum;
}

PairTerms potential_of_pair(const Model *model, int i, int j, double r) {
    return (PairTerms){coulomb_of(model, charge_product(model, i, j), r, false),
                       van_der_waals(model, i, j, r)};
}

PairTerms potential_of_exception(const Model *model, int index, double r) {
    const ModelSpec *spec = &model->spec;
    const int *atoms = spec->exceptions[index].atoms, i = atoms[0], j = atoms[1];
    const Parameters *own = &model->exceptions[index];
    PairTerms terms = {.coulomb = coulomb_of(model, charge_product(model, i, j), r, true)};
    if (own->epsilon != 0 && model_core_of_pair(model, atoms) == 0)
        terms.lennard_jones = unmodified(from_sigma_squared(own->sigma * own->sigma, own->epsilon), r);
    add_coulomb(&terms.coulomb, model->coulomb_constant * own->charge, r);
    if (spec->method == METHOD_LJPME)
        add_smooth_part(&terms.lennard_jones, &model->dispersion.split, source_product(model, i, j), r);
    return terms;
}

double potential_per_charges(const Model *model, double r, bool is_excluded) {
    return coulomb_of(model, model->coulomb_constant, r, is_excluded).energy;
}

double potential_per_dispersion_sources(const Model *model, double r, bool is_excluded) {
    const Split *split = &model->dispersion.split;
    return split_potential(split, r) - (is_excluded ? 0 : split_potential(split, model->lj_cutoff));
}
