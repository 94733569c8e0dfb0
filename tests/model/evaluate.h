// A test system's model and reference sum in one piece. Any failure ends the program.
#pragma once

#include "base/memory.h"
#include "model/systems.h"
#include "reference/reference.h"
#include "support/check.h"

typedef struct Evaluator {
    Model *model;
    Reference *reference;
    Request request; // for everything, in the default box
    double *forces;  // of the latest evaluation
} Evaluator;

static inline Evaluator evaluator_create(const TestSystem *system) {
    Evaluator evaluator = {.request = {system->spec.default_box, true, true, true, true, ~0U}};
    CHECK_OK(model_create(&system->spec, &evaluator.model));
    CHECK_OK(reference_create(evaluator.model, &evaluator.reference));
    CHECK_OK(ALLOCATE(evaluator.forces, 3 * system->spec.particle_count));
    return evaluator;
}

static inline void evaluator_free(Evaluator *evaluator) {
    reference_destroy(evaluator->reference);
    model_destroy(evaluator->model);
    free(evaluator->forces);
}

// Returns the energy.
static inline double evaluate(Evaluator *evaluator, const double *positions) {
    double energy;
    memset(evaluator->forces, 0, sizeof(double[3]) * (size_t)evaluator->model->spec.particle_count);
    CHECK_OK(
        reference_evaluate(evaluator->reference, &evaluator->request, positions, evaluator->forces, &energy));
    return energy;
}

static inline double energy_of(const TestSystem *system) {
    Evaluator evaluator = evaluator_create(system);
    evaluator.request.forces = false;
    const double energy = evaluate(&evaluator, system->positions);
    evaluator_free(&evaluator);
    return energy;
}

static inline Box scaled_box(Box box, double factor) {
    for (int i = 0; i < 9; i++)
        box.vectors[i / 3][i % 3] *= factor;
    return box;
}

// Alternating unit charges on a cubic lattice of `edge` sites each way, an even number, under PME.
static inline TestSystem rock_salt(int edge, double step, bool triclinic) {
    Box box = test_box(BOX_CUBE, edge * step);
    if (triclinic) {
        box.vectors[1][0] = 2 * step;
        box.vectors[2][0] = -step;
        box.vectors[2][1] = 3 * step;
    }
    TestSystem system = test_system_empty(METHOD_PME, box, edge * edge * edge, 0);
    for (int i = 0; i < system.spec.particle_count; i++) {
        const int site[3] = {i % edge, i / edge % edge, i / (edge * edge)};
        system.particles[i].charge = (site[0] + site[1] + site[2]) % 2 ? -1 : 1;
        for (int axis = 0; axis < 3; axis++)
            system.positions[3 * i + axis] = site[axis] * step + 0.013;
    }
    return system;
}
