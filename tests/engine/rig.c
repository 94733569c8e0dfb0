#include "rig.h"

#include "model/brute_force.h"
#include "reference/reference.h"
#include "support/check.h"

enum { ENERGY_SUMS = 128, MOST_REPEATS = 3 };

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    CHECK(memory);
    return memory;
}

Status rig_prepare(Rig *rig, DeviceContext *context, const ModelSpec *spec, Precision precision) {
    const size_t count = (size_t)spec->particle_count;
    static const int COLUMNS[] = {4, 0, 5, 2}; // the others are other forces'
    *rig = (Rig){.setup = {.context = context,
                           .precision = precision,
                           .atom_count = spec->particle_count,
                           .is_periodic = method_is_periodic(spec->method)},
                 .derivative_columns = COLUMNS,
                 .count = spec->particle_count,
                 .forces = zeroed(3 * count, sizeof(double))};
    OpenMMBuffers *buffers = &rig->buffers;
    const DeviceType real4 = {precision == PRECISION_DOUBLE ? DEVICE_DOUBLE : DEVICE_FLOAT, 4};
    const DeviceType wide = {precision == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE, 1};
    TRY(device_stream_create(context, DEVICE_PRIORITY_NORMAL, &rig->setup.stream));
    TRY(device_buffer_allocate(context, real4, count, &buffers->positions));
    if (precision == PRECISION_MIXED)
        TRY(device_buffer_allocate(context, real4, count, &buffers->corrections));
    TRY(device_buffer_allocate(context, (DeviceType){DEVICE_INT64, 1}, 3 * count, &buffers->forces));
    TRY(device_buffer_allocate(context, wide, ENERGY_SUMS, &buffers->energy));
    buffers->derivative_columns = RIG_DERIVATIVE_COLUMNS;
    TRY(device_buffer_allocate(context, wide, (size_t)RIG_DERIVATIVE_ROWS * RIG_DERIVATIVE_COLUMNS,
                               &buffers->derivatives));
    ModelSpec rounded = *spec; // as on every GPU platform, since the rig has no library for large primes
    rounded.largest_fft_factor = spec->largest_fft_factor ? spec->largest_fft_factor : 7;
    return model_create(&rounded, &rig->model);
}

Status rig_start(Rig *rig) {
    TRY(runtime_create(&rig->setup, &rig->runtime));
    return nonbonded_create(rig->runtime, rig->model, &(NonbondedOptions){rig->derivative_columns, false},
                            &rig->force);
}

Status rig_open(Rig *rig, DeviceContext *context, const ModelSpec *spec, Precision precision,
                bool deterministic) {
    TRY(rig_prepare(rig, context, spec, precision));
    rig->setup.repeatability = deterministic ? REPEATS_ALWAYS : REPEATS_NOT;
    return rig_start(rig);
}

void rig_close(Rig *rig) {
    nonbonded_destroy(rig->force);
    all_pairs_destroy(rig->all_pairs);
    runtime_destroy(rig->runtime);
    model_destroy(rig->model);
    device_buffer_free(&rig->buffers.positions);
    device_buffer_free(&rig->buffers.corrections);
    device_buffer_free(&rig->buffers.forces);
    device_buffer_free(&rig->buffers.energy);
    device_buffer_free(&rig->buffers.derivatives);
    device_stream_destroy(rig->setup.stream);
    free(rig->forces);
}

static DeviceCopy whole(const Rig *rig, const DeviceBuffer *buffer) {
    return (DeviceCopy){.stream = rig->setup.stream, .type = buffer->type, .count = buffer->size};
}

Status rig_load(Rig *rig, const double *positions) {
    const OpenMMBuffers *buffers = &rig->buffers;
    const size_t scalars = 4 * (size_t)rig->count;
    double *exact = zeroed(scalars, sizeof *exact);
    float *rounded = zeroed(scalars, sizeof *rounded), *rest = zeroed(scalars, sizeof *rest);
    for (size_t i = 0; i < 3 * (size_t)rig->count; i++) {
        const size_t place = i / 3 * 4 + i % 3;
        exact[place] = positions[i];
        rounded[place] = (float)positions[i];
        rest[place] = (float)(positions[i] - rounded[place]);
    }
    const bool is_double = rig->setup.precision == PRECISION_DOUBLE;
    CHECK_OK(device_copy_to(&buffers->positions, is_double ? (void *)exact : rounded,
                            whole(rig, &buffers->positions)));
    if (rig->setup.precision == PRECISION_MIXED)
        CHECK_OK(device_copy_to(&buffers->corrections, rest, whole(rig, &buffers->corrections)));
    free(exact);
    free(rounded);
    free(rest);
    TRY(device_buffer_clear(&buffers->forces, 0, buffers->forces.size, rig->setup.stream));
    TRY(device_buffer_clear(&buffers->derivatives, 0, buffers->derivatives.size, rig->setup.stream));
    return device_buffer_clear(&buffers->energy, 0, ENERGY_SUMS, rig->setup.stream);
}

static void read_results(Rig *rig) {
    const size_t count = (size_t)rig->count;
    int64_t *fixed = zeroed(3 * count, sizeof *fixed);
    CHECK_OK(device_copy_from(&rig->buffers.forces, fixed, whole(rig, &rig->buffers.forces)));
    for (size_t atom = 0; atom < count; atom++)
        for (size_t axis = 0; axis < 3; axis++)
            rig->forces[3 * atom + axis] = (double)fixed[axis * count + atom] * 0x1p-32;
    free(fixed);
    union {
        float narrow[ENERGY_SUMS];
        double wide[ENERGY_SUMS];
    } sums;
    CHECK_OK(device_copy_from(&rig->buffers.energy, &sums, whole(rig, &rig->buffers.energy)));
    for (int i = 0; i < ENERGY_SUMS; i++)
        rig->energy += rig->setup.precision == PRECISION_SINGLE ? sums.narrow[i] : sums.wide[i];
}

Status rig_begin(Rig *rig, const Request *request) {
    TRY(runtime_open(rig->runtime, &rig->buffers,
                     &(Evaluation){request->box, request->forces, request->energy}));
    rig->energy = 0;
    TRY(rig->all_pairs ? all_pairs_select(rig->all_pairs, rig->all_pairs_terms)
                       : nonbonded_select(rig->force, request, &rig->energy));
    return runtime_launch(rig->runtime);
}

Status rig_evaluate(Rig *rig, const Request *request, const double *positions) {
    bool repeat = true;
    for (int round = 0; repeat; round++) {
        CHECK(round < MOST_REPEATS);
        TRY(rig_load(rig, positions));
        TRY(rig_begin(rig, request));
        TRY(runtime_finish(rig->runtime, false, &repeat));
    }
    read_results(rig);
    return STATUS_OK;
}

EngineReport rig_report(const Rig *rig) {
    EngineReport report;
    CHECK_OK(nonbonded_report(rig->force, &report));
    return report;
}

Request whole_request(Box box) {
    return (Request){.box = box,
                     .forces = true,
                     .energy = true,
                     .direct = true,
                     .reciprocal = true,
                     .coupling_groups = ~0U};
}

static bool has_pair_at_cutoff(const Rig *rig, const Box *box, const double *positions, int atom,
                               double rounding) {
    for (int other = 0; other < rig->count; other++) {
        double apart[3];
        for (int axis = 0; axis < 3; axis++)
            apart[axis] = positions[3 * other + axis] - positions[3 * atom + axis];
        for (int axis = 2; axis >= 0 && method_is_periodic(rig->model->spec.method); axis--) {
            const double boxes = rint(apart[axis] / box->vectors[axis][axis]);
            for (int k = 0; k <= axis; k++)
                apart[k] -= boxes * box->vectors[axis][k];
        }
        if (fabs(hypot(hypot(apart[0], apart[1]), apart[2]) - rig->model->spec.cutoff) < rounding)
            return true;
    }
    return false;
}

static double expected_results(const Rig *rig, const Request *request, const double *positions,
                               double *forces) {
    double energy = 0;
    const bool is_coupled = rig->model->spec.alchemy.coupling_count > 0;
    const Request summed = {request->box,
                            true,
                            true,
                            is_coupled && request->direct,
                            request->reciprocal,
                            request->coupling_groups};
    Reference *reference = NULL;
    CHECK_OK(reference_create(rig->model, &reference));
    CHECK_OK(reference_evaluate(reference, &summed, positions, forces, &energy));
    reference_destroy(reference);
    if (request->direct && !is_coupled)
        energy += brute_force_direct(rig->model, &request->box, positions, forces) +
                  model_constant_energy(rig->model, &(Request){.box = request->box, .direct = true});
    return energy;
}

void rig_check(const Rig *rig, const Request *request, const double *positions) {
    double *forces = zeroed(3 * (size_t)rig->count, sizeof *forces);
    const double energy = expected_results(rig, request, positions, forces);
    const bool is_double = rig->setup.precision == PRECISION_DOUBLE;
    const double tolerance = is_double ? 1e-6 : 3e-4;
    const double typical = test_rms_difference(forces, NULL, rig->count) + 100;
    for (size_t atom = 0; atom < (size_t)rig->count; atom++) {
        const double *actual = rig->forces + 3 * atom, *expected = forces + 3 * atom;
        const double error = test_rms_difference(actual, request->forces ? expected : NULL, 1);
        const double allowed = tolerance * (test_rms_difference(expected, NULL, 1) + fmin(typical, 2000));
        if (!(error <= allowed) &&
            !has_pair_at_cutoff(rig, &request->box, positions, (int)atom, is_double ? 1e-12 : 4e-6))
            FAIL("atom %zu of %d has the force %g %g %g, not %g %g %g", atom, rig->count, actual[0],
                 actual[1], actual[2], expected[0], expected[1], expected[2]);
    }
    CHECK_CLOSE(rig->energy, request->energy ? energy : 0,
                tolerance / 30 * (fabs(energy) + 100.0 * rig->count));
    free(forces);
}

void rig_evaluate_and_check(Rig *rig, const Request *request, const double *positions) {
    CHECK_OK(rig_evaluate(rig, request, positions));
    rig_check(rig, request, positions);
}

void rig_check_analysis(Rig *rig, const Request *request, const double *positions) {
    Analysis actual, expected;
    Reference *reference = NULL;
    CHECK_OK(reference_create(rig->model, &reference));
    CHECK_OK(reference_analyze(reference, request, positions, rig->forces, &expected));
    reference_destroy(reference);
    CHECK_OK(rig_load(rig, positions));
    CHECK_OK(nonbonded_analyze(rig->force, &rig->buffers, request, rig->forces, &actual));
    rig->energy = actual.coulomb + actual.lennard_jones;
    rig_check(
        rig,
        &(Request){request->box, true, true, request->direct, request->reciprocal, request->coupling_groups},
        positions);
    const double tolerance = rig->setup.precision == PRECISION_DOUBLE ? 1e-7 : 3e-5;
    CHECK_CLOSE(actual.lennard_jones, expected.lennard_jones,
                tolerance * (fabs(expected.lennard_jones) + rig->count));
    const double scale = fabs(expected.virial[0][0]) + fabs(expected.virial[1][1]) + 100.0 * rig->count;
    for (int i = 0; i < 9; i++)
        CHECK_CLOSE(actual.virial[i / 3][i % 3], expected.virial[i / 3][i % 3], tolerance * scale);
}
