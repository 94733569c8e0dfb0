#include "reference/perturbed.h"

#include "model/alchemy/lambda_derivatives.h"
#include "model/alchemy/perturbation.h"
#include "reference/pair.h"
#include "reference/potential.h"

typedef struct Walk {
    Sum *sum;
    const Request *request;
    bool takes_all; // not only what the rest of the sum leaves out
    double energy;  // of all
} Walk;

typedef struct Pair {
    int atoms[2];
    double delta[3], r2;
    bool is_excluded;
} Pair;

static void add_gradient(const Walk *walk, int slot, int part, double factor, double value) {
    if (walk->sum->gradient && factor != 0)
        walk->sum->gradient[slot][part] += factor * value;
}

// A term that is a function of the distance times the two particles' sources.
static void add_product(Walk *walk, const Pair *pair, const double sources[2], int first_slot, double unit) {
    if (sources[0] * sources[1] != 0)
        walk->energy += sources[0] * sources[1] * unit;
    for (int end = 0; end < 2; end++) {
        const int rank = model_rank(walk->sum->model, pair->atoms[end]);
        if (rank >= 0)
            add_gradient(walk, first_slot + rank, 0, sources[1 - end], unit);
    }
}

static void add_sources(Walk *walk, const Pair *pair) {
    const Model *model = walk->sum->model;
    const int i = pair->atoms[0], j = pair->atoms[1];
    if (!walk->takes_all || !walk->request->direct)
        return;
    add_product(walk, pair, (double[]){model->particles[i].charge, model->particles[j].charge}, 0,
                potential_per_charges(model, sqrt(pair->r2), pair->is_excluded));
    if (model->spec.method == METHOD_LJPME)
        add_product(walk, pair,
                    (double[]){model_dispersion_source(model, i), model_dispersion_source(model, j)},
                    model->perturbation.particle_count,
                    potential_per_dispersion_sources(model, sqrt(pair->r2), pair->is_excluded));
}

static void add_soft_pair(Walk *walk, const Pair *pair, int core, const SoftPair *term, bool is_left_out) {
    walk->energy += term->term.energy;
    if (!is_left_out)
        return;
    walk->sum->totals.lennard_jones += term->term.energy;
    add_pair_force(walk->sum, pair->atoms[0], pair->atoms[1], term->term.force, pair->delta);
    add_gradient(walk, gradient_first_core(walk->sum->model) + core, 0, 1, term->by_scale);
    add_gradient(walk, gradient_first_core(walk->sum->model) + core, 1, 1, term->by_mix);
}

static void add_lennard_jones(Walk *walk, const Pair *pair) {
    const Model *model = walk->sum->model;
    const int core = model_core_of_pair(model, pair->atoms);
    const double r = sqrt(pair->r2);
    if (!model_core_is_requested(model, walk->request, core) ||
        (model->spec.additions.lj_cutoff > 0 && r > model->lj_cutoff))
        return;
    MixingValues lj[2];
    for (int end = 0; end < 2; end++)
        lj[end] = model_mixing_values(model, pair->atoms[end], &model->particles[pair->atoms[end]]);
    const SoftCore *soft_core = &model->perturbation.cores[core];
    const PairEnds ends = model_pair_ends(model, &lj[0], &lj[1]);
    const Reshaping reshaping = model_reshaping(model, r);
    const SoftPair term = soft_pair(soft_core, &ends, pair->r2, &reshaping);
    add_soft_pair(walk, pair, core, &term, model_is_soft(model, pair->atoms[0]));
    for (int end = 0; end < 2; end++) {
        const int rank = model_rank(model, pair->atoms[end]);
        const MixingValues *other = &lj[1 - end];
        const double mix = soft_core->mix, width = (1 - mix) * other->width[0] + mix * other->width[1];
        if (rank < 0)
            continue;
        add_gradient(walk, rank, 1, model->spec.additions.mixing == MIXING_GEOMETRIC ? width : 1,
                     term.by_sigma);
        add_gradient(walk, rank, 2, (1 - mix) * other->depth[0] + mix * other->depth[1], term.by_strength);
    }
}

// Of two perturbed particles, the earlier in their list takes the pair.
static void add_partners(Walk *walk, int rank, bool *excluded) {
    const Sum *sum = walk->sum;
    const Model *model = sum->model;
    const Box *box = method_is_periodic(model->spec.method) ? &sum->box : NULL;
    const double limit = squared_cutoff(&model->spec);
    const int own = model->perturbation.particles[rank];
    mark_exclusions(excluded, model, own, true);
    for (int other = 0; other < model->spec.particle_count; other++) {
        Pair pair = {.atoms = {own, other}};
        pair.r2 = separation(box, sum->positions[own], sum->positions[other], pair.delta);
        if (pair.r2 > limit || excluded[other] || (unsigned)model_rank(model, other) <= (unsigned)rank)
            continue;
        add_sources(walk, &pair);
        add_lennard_jones(walk, &pair);
    }
    mark_exclusions(excluded, model, own, false);
}

static void add_exception(Walk *walk, int place) {
    const Sum *sum = walk->sum;
    const Model *model = sum->model;
    const int index = model->perturbation.exceptions[place], *atoms = model->spec.exceptions[index].atoms;
    Pair pair = {.atoms = {atoms[0], atoms[1]}, .is_excluded = true};
    pair.r2 = separation(model->spec.periodic_exceptions ? &sum->box : NULL, sum->positions[atoms[0]],
                         sum->positions[atoms[1]], pair.delta);
    add_sources(walk, &pair);
    if (place >= model->perturbation.changing_count)
        return;
    const int slot = gradient_first_exception(model) + place, core = model_core_of_pair(model, atoms);
    if (walk->request->direct) {
        const double charges = model->coulomb_constant * model->exceptions[index].charge;
        walk->energy += charges == 0 ? 0 : charges / sqrt(pair.r2);
        add_gradient(walk, slot, 0, 1, 1 / sqrt(pair.r2));
    }
    if (!model_core_is_requested(model, walk->request, core))
        return;
    const PairEnds ends = model_exception_ends(model, index);
    const SoftPair term = soft_pair(&model->perturbation.cores[core], &ends, pair.r2, &NO_RESHAPING);
    add_soft_pair(walk, &pair, core, &term, core > 0);
    add_gradient(walk, slot, 1, 1, term.by_sigma);
    add_gradient(walk, slot, 2, 1, term.by_strength);
}

static void add_all(Walk *walk, bool *excluded) {
    const Perturbation *perturbation = &walk->sum->model->perturbation;
    for (int rank = 0; rank < (walk->takes_all ? perturbation->particle_count : perturbation->soft_count);
         rank++)
        add_partners(walk, rank, excluded);
    for (int i = 0; i < (walk->takes_all ? perturbation->exception_count : perturbation->changing_count); i++)
        add_exception(walk, i);
}

void perturbed_add(Sum *sum, const Request *request, bool *excluded) {
    add_all(&(Walk){sum, request, sum->gradient != NULL, 0}, excluded);
}

double perturbed_energy(Sum sum, const Request *request, bool *excluded) {
    Walk walk = {&sum, request, true, 0};
    add_all(&walk, excluded);
    return walk.energy;
}
