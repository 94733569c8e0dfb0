#include "model/state_energies.h"

#include "model/constant_terms.h"
#include "model/parameters.h"

#include <string.h>

// What is left of a change after the trials' shares is dropped below this part of it, or of the sources.
#define CHANGE_ROUNDING 1e-9
#define SOURCE_ROUNDING 1e-14

static double dot_product(const double *a, const double *b, size_t width) {
    double sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += a[i] * b[i];
    return sum;
}

static void record_sources(const Model *model, SourceKind kind, double *row) {
    for (int rank = 0; rank < model->perturbation.particle_count; rank++) {
        const int particle = model->perturbation.particles[rank];
        row[rank] = kind == SOURCE_CHARGE ? model->particles[particle].charge
                                          : model_dispersion_source(model, particle);
    }
}

// Gram and Schmidt's method.
static void extend_trials(Trials *trials, const double *change, size_t width, double least_norm) {
    double *rest = trials->sources + (size_t)trials->count * width;
    memcpy(rest, change, width * sizeof *rest);
    for (int pass = 0; pass < 2; pass++) // the second takes out the first one's rounding
        for (const double *trial = trials->sources; trial < rest; trial += width) {
            const double share = dot_product(rest, trial, width) / dot_product(trial, trial, width);
            for (size_t i = 0; i < width; i++)
                rest[i] -= share * trial[i];
        }
    // A change that is not finite gets no trial, which would spoil the other states.
    if (!(sqrt(dot_product(rest, rest, width)) >
          least_norm + CHANGE_ROUNDING * sqrt(dot_product(change, change, width))))
        return;
    double largest = 0;
    for (size_t i = 0; i < width; i++)
        largest = fmax(largest, fabs(rest[i]));
    for (size_t i = 0; i < width; i++)
        rest[i] /= largest;
    trials->count++;
}

// The changes hold the states' sources at first, and then the present ones.
static Status find_trials(Owner *owner, Trials *trials, int state_count, size_t width) {
    const double *present = trials->changes + (size_t)state_count * width;
    const double least_norm = SOURCE_ROUNDING * sqrt(dot_product(present, present, width));
    TRY(OWN_ARRAY(owner, trials->sources, (size_t)state_count * width));
    for (double *change = trials->changes; change < present; change += width) {
        for (size_t i = 0; i < width; i++)
            change[i] -= present[i];
        extend_trials(trials, change, width, least_norm);
    }
    return OWN_ARRAY(owner, trials->potentials, (size_t)(1 + trials->count) * width);
}

static void record_state(StateEnergies *sums, const Model *model, const Request *request, int state) {
    sums->energies[state] = model_constant_energy(model, request);
    for (int kind = 0; kind < SOURCE_KINDS && sums->trials[kind].changes; kind++)
        record_sources(model, (SourceKind)kind,
                       sums->trials[kind].changes +
                           (size_t)state * (size_t)model->perturbation.particle_count);
}

Status state_energies_begin(StateEnergies *sums, Model *model, const Request *request, const double *states,
                            int state_count, StateVisitor *visit, void *argument) {
    const size_t width = (size_t)model->perturbation.particle_count,
                 globals = (size_t)model->spec.global_count;
    const int kinds = model_source_kinds(model, request);
    *sums = (StateEnergies){.state_count = state_count};
    TRY(OWN_ARRAY(&sums->owner, sums->energies, (size_t)state_count + 1));
    TRY(OWN_ARRAY(&sums->owner, sums->present, globals));
    for (int kind = 0; kind < kinds; kind++)
        TRY(OWN_ARRAY(&sums->owner, sums->trials[kind].changes, ((size_t)state_count + 1) * width));
    memcpy(sums->present, model->globals, globals * sizeof *sums->present);

    for (int state = 0; state <= state_count; state++) {
        const Status status =
            model_set_globals(model, state < state_count ? states + (size_t)state * globals : sums->present);
        if (status != STATUS_OK) {
            (void)model_set_globals(model, sums->present); // which it had taken before
            return status_fail(status, "state %d: %s", state, status_message());
        }
        record_state(sums, model, request, state);
        visit(argument, state);
    }
    for (int kind = 0; kind < kinds; kind++)
        TRY(find_trials(&sums->owner, &sums->trials[kind], state_count, width));
    return STATUS_OK;
}

static double reciprocal_difference(const Trials *trials, int state, size_t width) {
    if (trials->count == 0)
        return 0;
    const double *change = trials->changes + (size_t)state * width;
    double energy = dot_product(change, trials->potentials, width);
    for (size_t index = 0; index < (size_t)trials->count; index++) {
        const double *trial = trials->sources + index * width;
        const double share = dot_product(change, trial, width) / dot_product(trial, trial, width);
        energy += share * dot_product(change, trials->potentials + (1 + index) * width, width) / 2;
    }
    return energy;
}

void state_energies_finish(const StateEnergies *sums, const Model *model, double *differences) {
    for (int state = 0; state < sums->state_count; state++) {
        differences[state] = sums->energies[state] - sums->energies[sums->state_count];
        for (int kind = 0; kind < SOURCE_KINDS; kind++)
            differences[state] +=
                reciprocal_difference(&sums->trials[kind], state, (size_t)model->perturbation.particle_count);
    }
}
