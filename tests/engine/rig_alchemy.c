#include "rig_alchemy.h"

#include "kernel/config.h"
#include "model/alchemy/lambda_derivatives.h"
#include "reference/reference.h"
#include "support/check.h"

enum { STATES = 5 };

static void read_derivatives(const Rig *rig, const Request *request, double *derivatives) {
    const DeviceBuffer *buffer = &rig->buffers.derivatives;
    double sums[RIG_DERIVATIVE_ROWS * RIG_DERIVATIVE_COLUMNS];
    CHECK_OK(download_reals(buffer, rig->setup.stream, sums));
    model_constant_derivatives(rig->model, request, derivatives);
    for (int i = 0; i < rig->model->spec.alchemy.derivative_count; i++)
        for (int row = 0; row < RIG_DERIVATIVE_ROWS; row++)
            derivatives[i] += sums[row * RIG_DERIVATIVE_COLUMNS + rig->derivative_columns[i]];
}

// The perturbed terms are few, so their errors must not grow with the system.
static double allowed_error(const Rig *rig, double expected) {
    return (rig->setup.precision == PRECISION_DOUBLE ? 1e-8 : 2e-5) * (fabs(expected) + 1000);
}

static void check_states(Rig *rig, Reference *reference, const Request *request, const double *positions,
                         uint64_t *state) {
    double states[STATES][TEST_GLOBALS], actual[STATES], expected[STATES];
    for (int i = 0; i < STATES; i++)
        test_alchemy_draw_state(states[i], state);
    memcpy(states[1], rig->model->globals, sizeof states[1]);
    CHECK_OK(nonbonded_state_energies(rig->force, request, *states, STATES, actual));
    CHECK_OK(reference_state_energies(reference, request, positions, *states, STATES, expected));
    for (int i = 0; i < STATES; i++)
        CHECK_CLOSE(actual[i], expected[i], allowed_error(rig, expected[i]));
    CHECK(actual[1] == 0);
}

void rig_check_alchemy(Rig *rig, const Request *request, const double *positions, uint64_t *state) {
    rig_evaluate_and_check(rig, request, positions);
    Reference *reference = NULL;
    double energy = 0, derivatives[TEST_GLOBALS];
    CHECK_OK(reference_create(rig->model, &reference));
    CHECK_OK(reference_evaluate(reference, request, positions, NULL, &energy));
    if (rig->model->spec.alchemy.derivative_count > 0)
        read_derivatives(rig, request, derivatives);
    for (int i = 0; i < rig->model->spec.alchemy.derivative_count; i++) {
        const double expected = reference_derivatives(reference)[i];
        CHECK_CLOSE(derivatives[i], expected, allowed_error(rig, expected));
    }
    if (request->energy && model_has_terms(rig->model, request))
        check_states(rig, reference, request, positions, state);
    reference_destroy(reference);
}
