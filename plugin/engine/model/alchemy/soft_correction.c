#include "model/alchemy/soft_correction.h"

enum { GAUSS_POINTS = 8, MOST_PANELS = 256 };

#define PANEL_WIDTH 0.25 // in log r

// Gauss-Legendre quadrature from 0 to 1.
static void gauss_point(int index, double *place, double *weight) {
    static const double PLACES[] = {0.1834346424956498, 0.5255324099163290, 0.7966664774136267,
                                    0.9602898564975363};
    static const double WEIGHTS[] = {0.3626837833783620, 0.3137066458778873, 0.2223810344533745,
                                     0.1012285362903763};
    *place = (1 + (index % 2 ? 1 : -1) * PLACES[index / 2]) / 2;
    *weight = WEIGHTS[index / 2] / 2;
}

// For the integral of r^2 times the share of the potential that is left out: in cutoff / r beyond the
// cutoff, where plain Lennard-Jones is a polynomial, and in log r under a potential switch.
static Status place_nodes(SoftCorrection *correction, Model *model) {
    const double cutoff = model->lj_cutoff;
    const double span = model->modifier == MODIFIER_POTENTIAL_SWITCH ? log(cutoff / model->power12.start) : 0;
    const int panels = (int)fmin(ceil(span / PANEL_WIDTH), MOST_PANELS);
    TRY(OWN_ARRAY(&model->owner, correction->nodes, GAUSS_POINTS * (1 + panels)));
    for (int index = 0; index < GAUSS_POINTS; index++) {
        double place = 0, weight = 0;
        gauss_point(index, &place, &weight);
        const double far = cutoff / place;
        correction->nodes[correction->node_count++] =
            (QuadratureNode){pow(far, 6), weight * pow(far, 4) / cutoff};
        for (int panel = 0; panel < panels; panel++) {
            const double r = cutoff * exp(-span * (panel + place) / panels);
            const double left_out = 1 - modified_power_factor(&model->power12, r).energy;
            correction->nodes[correction->node_count++] =
                (QuadratureNode){pow(r, 6), weight * span / panels * left_out * r * r * r};
        }
    }
    return STATUS_OK;
}

Status soft_correction_create(SoftCorrection *correction, Model *model, const PairCoefficients *tail) {
    TRY(OWN_ARRAY(&model->owner, correction->classes, model->spec.particle_count));
    TRY(OWN_ARRAY(&model->owner, correction->particle_classes, model->spec.particle_count));
    TRY(OWN_ARRAY(&model->owner, correction->cores, model_core_count(model)));
    correction->core_count = model_core_count(model);
    if (model->modifier != MODIFIER_NONE && model->modifier != MODIFIER_POTENTIAL_SWITCH) {
        correction->inside.added12.energy = tail->c12 - pow(model->lj_cutoff, -9) / 9;
        correction->inside.added6.energy = tail->c6 - pow(model->lj_cutoff, -3) / 3;
    }
    return place_nodes(correction, model);
}

void soft_correction_forget(SoftCorrection *correction, int core) {
    if (core < correction->core_count)
        correction->cores[core].is_current = false;
}

void soft_correction_forget_all(SoftCorrection *correction) {
    for (int core = 0; core < correction->core_count; core++)
        soft_correction_forget(correction, core);
}

static bool is_same_class(const ParticleClass *a, const ParticleClass *b) {
    return a->lj.width[0] == b->lj.width[0] && a->lj.depth[0] == b->lj.depth[0] &&
           a->lj.width[1] == b->lj.width[1] && a->lj.depth[1] == b->lj.depth[1] && a->subset == b->subset;
}

void soft_correction_assign(SoftCorrection *correction, const Model *model, int particle,
                            const Parameters *at_defaults) {
    const ParticleClass own = {model_mixing_values(model, particle, at_defaults),
                               model_subset(model, particle), 0, model_is_soft(model, particle), 0};
    ParticleClass *classes = correction->classes;
    if (correction->particle_classes[particle] > 0)
        classes[correction->particle_classes[particle] - 1].size--;
    // From the newest, since like particles come together.
    int index = correction->class_count - 1, vacant = correction->class_count;
    for (; index >= 0 && !is_same_class(&classes[index], &own); index--)
        vacant = classes[index].size == 0 ? index : vacant;
    if (index < 0) {
        index = vacant;
        classes[index] = own;
        correction->class_count += index == correction->class_count;
    }
    classes[index].size++;
    if (correction->particle_classes[particle] != 1 + index || index == vacant)
        soft_correction_forget_all(correction);
    correction->particle_classes[particle] = 1 + index;
}

void soft_correction_compact(SoftCorrection *correction, int particle_count) {
    ParticleClass *classes = correction->classes;
    int kept = 0;
    for (int i = 0; i < correction->class_count; i++) {
        classes[i].next_place = kept;
        kept += classes[i].size > 0;
    }
    if (2 * kept >= correction->class_count)
        return;
    for (int i = 0; i < particle_count; i++)
        correction->particle_classes[i] = 1 + classes[correction->particle_classes[i] - 1].next_place;
    for (int i = 0; i < correction->class_count; i++)
        if (classes[i].size > 0)
            classes[classes[i].next_place] = classes[i];
    correction->class_count = kept;
}

static void add_classes(SoftCorrection *correction, const Model *model, int core, const ParticleClass *first,
                        const ParticleClass *second) {
    const PairEnds ends = model_pair_ends(model, &first->lj, &second->lj);
    if (ends.strength[0] == 0 && ends.strength[1] == 0)
        return;
    // Stock counts each particle with itself. A Custom force with an interaction group does not.
    const double partners = first != second ? second->size : (first->size + (core > 0 ? -1 : 1)) / 2.0;
    const int count = model->spec.particle_count;
    const double pairs = 4 * PI * count / (count + 1.0) * first->size * partners;
    const SoftPair pair = soft_pair_sum(&model->perturbation.cores[core], &ends, correction->nodes,
                                        correction->node_count, &correction->inside);
    correction->cores[core].energy += pairs * pair.term.energy;
    correction->cores[core].by_scale += pairs * pair.by_scale;
    correction->cores[core].by_mix += pairs * pair.by_mix;
}

const CoreCorrection *soft_correction_evaluate(SoftCorrection *correction, const Model *model, int core) {
    CoreCorrection *result = &correction->cores[core];
    if (result->is_current)
        return result;
    *result = (CoreCorrection){.is_current = true};
    if (core > 0 && !model->spec.alchemy.couplings[core - 1].is_corrected)
        return result;
    const ParticleClass *begin = correction->classes, *end = begin + correction->class_count;
    for (const ParticleClass *first = begin; first < end; first++)
        for (const ParticleClass *second = begin; first->is_soft && first->size > 0 && second < end; second++)
            if (second->size > 0 && (!second->is_soft || second >= first) &&
                model_core_of_subsets(model, first->subset, second->subset) == core)
                add_classes(correction, model, core, first, second);
    return result;
}
