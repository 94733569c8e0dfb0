#include "minimizer/minimizer.h"

#include "base/memory.h"
#include "minimizer/arguments.h"
#include "runtime/module.h"

#include <math.h>
#include <stdlib.h>

extern const KernelFile minimizer_vectors_cl;

_Static_assert(SEARCH_SIZE <= MINIMIZER_BLOCK, "one block copies the search's state");

// Evaluations in one plan. Those after the end of a search are wasted.
enum { REPEATS = 4 };
// Larger Systems give back their vectors, which are a third of their memory. For these that would cost time.
enum { MOST_ATOMS_TO_KEEP_VECTORS = 10000 };

struct Minimizer {
    Stepper *stepper;
    Owner owner, vectors;
    int atom_count, constraint_count, blocks;
    Constraint *constraints;
    double *host_positions, *host_gradient; // with room for four numbers an atom

    DeviceBuffer spring_starts, spring_partners, spring_lengths; // each constraint at both of its particles
    DeviceBuffer initial, base, trial, direction, gradient, base_gradient, history;
    DeviceBuffer partial_sums, partial_energies, search;
    DeviceEvent *plan_ends[2];
    DeviceProgram *program;
    DeviceKernel *copy, *measure, *decide, *move;
};

static Status send_springs(Minimizer *minimizer, int *starts, int *partners, double *lengths) {
    const KernelConfig *config = &minimizer->stepper->config;
    const size_t ends = 2 * (size_t)minimizer->constraint_count;
    for (size_t i = 0; i < ends; i++)
        starts[minimizer->constraints[i / 2].atoms[i % 2]]++;
    for (int i = 0; i < minimizer->atom_count; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < ends; i++) {
        const Constraint *constraint = &minimizer->constraints[i / 2];
        const int place = --starts[constraint->atoms[i % 2]];
        partners[place] = constraint->atoms[1 - i % 2];
        lengths[place] = constraint->length;
    }
    const DeviceType integer = {DEVICE_INT32, 1};
    TRY(own_upload(&minimizer->owner, config, integer, (size_t)minimizer->atom_count + 1, starts,
                   &minimizer->spring_starts));
    TRY(own_upload(&minimizer->owner, config, integer, ends, partners, &minimizer->spring_partners));
    TRY(own_buffer(&minimizer->owner, config, config_mixed(config), ends, &minimizer->spring_lengths));
    return ends > 0 ? upload_reals(&minimizer->spring_lengths, config->stream, 0, ends, lengths) : STATUS_OK;
}

static Status initialize_springs(Minimizer *minimizer) {
    const size_t starts = (size_t)minimizer->atom_count + 1, ends = 2 * (size_t)minimizer->constraint_count;
    int *words = NULL;
    double *lengths = NULL;
    Status status = ALLOCATE(words, starts + ends);
    if (status == STATUS_OK)
        status = ALLOCATE(lengths, ends + 1);
    if (status == STATUS_OK)
        status = send_springs(minimizer, words, words + starts, lengths);
    free(words);
    free(lengths);
    return status;
}

static Status initialize(Minimizer *minimizer, const Constraint *constraints) {
    const KernelConfig *config = &minimizer->stepper->config;
    Owner *owner = &minimizer->owner;
    const size_t count = (size_t)minimizer->atom_count, wanted = blocks_for(count, MINIMIZER_BLOCK);
    const size_t most = 2 * (size_t)device_info(config->context)->compute_units;
    minimizer->blocks = (int)(wanted < most ? wanted : most);
    TRY(OWN_COPY(owner, minimizer->constraints, constraints, minimizer->constraint_count));
    TRY(OWN_ARRAY(owner, minimizer->host_positions, 4 * count));
    TRY(OWN_ARRAY(owner, minimizer->host_gradient, 4 * count));
    TRY(initialize_springs(minimizer));
    for (int i = 0; i < 2; i++)
        TRY(device_event_create(config->context, false, &minimizer->plan_ends[i]));
    TRY(own_buffer(owner, config, config_precise(config), (size_t)minimizer->blocks * SUM_COUNT,
                   &minimizer->partial_sums));
    TRY(own_buffer(owner, config, config_precise(config),
                   blocks_to_sum(minimizer->stepper->openmm.energy.size), &minimizer->partial_energies));
    TRY(own_buffer(owner, config, config_precise(config), SEARCH_SIZE, &minimizer->search));
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"copy_positions", &minimizer->copy},
                                  {"measure_trial", &minimizer->measure},
                                  {"decide", &minimizer->decide},
                                  {"move_atoms", &minimizer->move},
                                  {0}};
    return own_program(owner, &text, &minimizer_vectors_cl, kernels, &minimizer->program);
}

Status minimizer_create(Stepper *stepper, const Constraint *constraints, int constraint_count,
                        Minimizer **minimizer) {
    TRY(ALLOCATE(*minimizer, 1));
    **minimizer = (Minimizer){.stepper = stepper,
                              .atom_count = stepper->runtime->setup.atom_count,
                              .constraint_count = constraint_count};
    const Status status = initialize(*minimizer, constraints);
    if (status != STATUS_OK) {
        minimizer_destroy(*minimizer);
        *minimizer = NULL;
    }
    return status;
}

void minimizer_destroy(Minimizer *minimizer) {
    if (!minimizer)
        return;
    runtime_retire_plans(minimizer->stepper->runtime); // for its wait
    for (int i = 0; i < 2; i++)
        device_event_destroy(minimizer->plan_ends[i]);
    owner_release(&minimizer->vectors);
    owner_release(&minimizer->owner);
    free(minimizer);
}

static Chain chain_of(const Minimizer *minimizer) {
    return chain_now(&minimizer->stepper->config, minimizer->stepper->config.stream);
}

static Status copy_positions(const Minimizer *minimizer, const DeviceBuffer *copy) {
    const OpenMMState *openmm = &minimizer->stepper->openmm;
    Chain now = chain_of(minimizer);
    return LAUNCH(&now, minimizer->copy, blocks_for((size_t)minimizer->atom_count, MINIMIZER_BLOCK),
                  MINIMIZER_BLOCK, COPY_ARGUMENTS);
}

static Status add_move(const Minimizer *minimizer, Chain *chain, const DeviceBuffer *base, int flags) {
    const OpenMMState *openmm = &minimizer->stepper->openmm;
    return LAUNCH(chain, minimizer->move, blocks_for((size_t)minimizer->atom_count, MINIMIZER_BLOCK),
                  MINIMIZER_BLOCK, MOVE_ARGUMENTS);
}

static Status move_atoms(const Minimizer *minimizer, const DeviceBuffer *base, int flags) {
    Chain now = chain_of(minimizer);
    return add_move(minimizer, &now, base, flags);
}

// All that follows an evaluation.
static Status add_judgement(const Minimizer *minimizer, Chain *chain, TrialEnergy energy, int move_flags) {
    const OpenMMState *openmm = &minimizer->stepper->openmm;
    if (minimizer->search.type.scalar == DEVICE_FLOAT)
        narrow_in_place(&energy.on_host, 1);
    const DeviceArgument host_energy = {.value = &energy.on_host,
                                        .bytes = device_type_bytes(minimizer->search.type)};
    const size_t energy_count = energy.is_partly_on_device ? openmm->energy.size : 0,
                 energy_blocks = blocks_to_sum(energy_count);
    const bool reads_ahead = chain->last && chain->last->kernel != minimizer->move && !chain->last->trails;
    TRY(LAUNCH(chain, minimizer->measure, (size_t)minimizer->blocks + energy_blocks, MINIMIZER_BLOCK,
               MEASURE_ARGUMENTS));
    TRY(LAUNCH(chain, minimizer->decide, 1, MINIMIZER_BLOCK, DECIDE_ARGUMENTS));
    return add_move(minimizer, chain, &minimizer->base, TAKES_TRIAL | move_flags);
}

static Status add_sequel(void *minimizer, Chain *chain) {
    return add_judgement(minimizer, chain, (TrialEnergy){.is_partly_on_device = true}, 0);
}

// Takes so many trial points. Where the device has its own part of the energy, the host's is a constant,
// which only a report needs.
static Status take_trials(Minimizer *minimizer, const MinimizerJob *job, int count, bool *waits) {
    const Sequel sequel = {add_sequel, minimizer};
    while (count > 0) {
        TrialEnergy energy = {0};
        TRY(job->evaluate(job->host, count >= REPEATS ? &sequel : NULL, REPEATS, &energy));
        *waits = !energy.is_partly_on_device;
        if (!*waits && !job->report && isfinite(energy.on_host))
            energy.on_host = 0;
        Chain now = chain_of(minimizer);
        if (!energy.has_run_sequel)
            TRY(add_judgement(minimizer, &now, energy, job->report ? STAYS_AT_BASE : 0));
        minimizer->stepper->forces_are_clear = true;
        count -= energy.has_run_sequel ? REPEATS : 1;
    }
    return STATUS_OK;
}

// Until the search ends, or nearly so many trials are taken. The host keeps one plan ahead of the device.
static Status run_ahead(Minimizer *minimizer, const MinimizerJob *job, double most_trials, bool *waits) {
    Stepper *stepper = minimizer->stepper;
    Chain now = chain_of(minimizer);
    for (long long plan = 0; (double)(plan + 1) * REPEATS <= most_trials; plan++) {
        TRY(take_trials(minimizer, job, REPEATS, waits));
        TRY(stepper_add_send(stepper, &now));
        TRY(device_event_record(minimizer->plan_ends[plan % 2], now.stream));
        TRY(device_event_synchronize(minimizer->plan_ends[(plan + 1) % 2]));
        if (plan > 0 && stepper_peek(stepper, SCALAR_PHASE_OF_SEARCH) > PHASE_SEARCHING)
            break;
    }
    return STATUS_OK;
}

// Leaves three numbers an atom.
static Status download_vectors(const Minimizer *minimizer, const DeviceBuffer *buffer, double *values) {
    TRY(download_reals(buffer, minimizer->stepper->config.stream, values));
    for (size_t i = 0; i < 3 * buffer->size; i++)
        values[i] = values[i / 3 * 4 + i % 3];
    return STATUS_OK;
}

// Fills in the base's positions, and what follows from them and the report's stiffness.
static Status inspect_springs(Minimizer *minimizer, MinimizerReport *report) {
    TRY(download_vectors(minimizer, &minimizer->base, minimizer->host_positions));
    report->positions = minimizer->host_positions;
    for (int i = 0; i < minimizer->constraint_count; i++) {
        const Constraint *constraint = &minimizer->constraints[i];
        const double *a = report->positions + 3 * (size_t)constraint->atoms[0],
                     *b = report->positions + 3 * (size_t)constraint->atoms[1];
        const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
        const double stretch = sqrt(x * x + y * y + z * z) - constraint->length;
        report->spring_energy += report->stiffness * stretch * stretch / 2;
        report->constraint_error = fmax(report->constraint_error, fabs(stretch) / constraint->length);
    }
    return STATUS_OK;
}

static Status report_iteration(Minimizer *minimizer, const MinimizerJob *job, double stiffness,
                               const double *search, bool *stops) {
    MinimizerReport report = {(int)search[SEARCH_ITERATIONS] - 1, .gradient = minimizer->host_gradient,
                              .stiffness = stiffness};
    TRY(inspect_springs(minimizer, &report));
    TRY(download_vectors(minimizer, &minimizer->base_gradient, minimizer->host_gradient));
    report.system_energy = search[SEARCH_ENERGY] - report.spring_energy;
    return job->report(job->host, &report, stops);
}

// With one stiffness, from the base. It leaves the atoms at the new base.
static Status descend(Minimizer *minimizer, const MinimizerJob *job, double stiffness, bool *is_stuck) {
    DeviceStream *stream = minimizer->stepper->config.stream;
    const DeviceBuffer *base = &minimizer->base;
    double search[SEARCH_SIZE] = {[SEARCH_STIFFNESS] = stiffness,
                                  [SEARCH_TOLERANCE_SQUARED] =
                                      job->tolerance * fabs(job->tolerance) * minimizer->atom_count,
                                  [SEARCH_MOST_ITERATIONS] = job->most_iterations};
    TRY(upload_reals(&minimizer->search, stream, 0, SEARCH_SIZE, search));
    TRY(move_atoms(minimizer, base, STAYS_AT_BASE));
    bool stops = false, waits = false;
    for (int batch = 1; search[SEARCH_PHASE] <= PHASE_SEARCHING && !stops;) {
        const double left =
            job->most_iterations > 0 ? job->most_iterations - search[SEARCH_ITERATIONS] : INFINITY;
        TRY(fmin(batch, left) < REPEATS ? take_trials(minimizer, job, (int)fmin(batch, left), &waits)
                                        : run_ahead(minimizer, job, left, &waits));
        TRY(download_reals(&minimizer->search, stream, search));
        if (job->report && search[SEARCH_IS_ACCEPTED] != 0 && search[SEARCH_ITERATIONS] > 0)
            TRY(report_iteration(minimizer, job, stiffness, search, &stops));
        if (job->report)
            TRY(move_atoms(minimizer, base, stops ? STAYS_AT_BASE : 0));
        else if (!waits && batch < REPEATS)
            batch *= 2;
    }
    *is_stuck = search[SEARCH_PHASE] == PHASE_STUCK;
    return STATUS_OK;
}

static Status allocate_vectors(Minimizer *minimizer) {
    const KernelConfig *config = &minimizer->stepper->config;
    Owner *owner = &minimizer->vectors;
    const size_t count = (size_t)minimizer->atom_count;
    DeviceBuffer *const points[] = {&minimizer->initial, &minimizer->base, &minimizer->trial};
    DeviceBuffer *const vectors[] = {&minimizer->direction, &minimizer->gradient, &minimizer->base_gradient};
    for (int i = 0; i < 3; i++) {
        TRY(own_buffer(owner, config, config_mixed4(config), count, points[i]));
        TRY(own_buffer(owner, config, config_real(config, 4), count, vectors[i]));
    }
    return own_buffer(owner, config, config_real(config, 4), count * 2 * HISTORY, &minimizer->history);
}

// As OpenMM does, it makes the springs ten times as stiff until the constraints are met. It starts afresh
// where they were far off, and goes back to the start if two rounds have brought no gain.
static Status stiffen_springs(Minimizer *minimizer, const MinimizerJob *job, bool *is_stuck) {
    TRY(copy_positions(minimizer, &minimizer->initial));
    TRY(copy_positions(minimizer, &minimizer->base));
    double stiffness = 100 / job->constraint_tolerance, earlier_errors[2] = {INFINITY, INFINITY};
    for (;;) {
        TRY(descend(minimizer, job, stiffness, is_stuck));
        MinimizerReport springs = {0};
        if (minimizer->constraint_count > 0 && !*is_stuck)
            TRY(inspect_springs(minimizer, &springs));
        const double error = springs.constraint_error;
        if (error <= job->constraint_tolerance)
            return STATUS_OK;
        if (error >= earlier_errors[1])
            return move_atoms(minimizer, &minimizer->initial, STAYS_AT_BASE);
        earlier_errors[1] = earlier_errors[0];
        earlier_errors[0] = error;
        stiffness *= 10;
        if (error > 100 * job->constraint_tolerance) {
            TRY(move_atoms(minimizer, &minimizer->initial, STAYS_AT_BASE));
            TRY(copy_positions(minimizer, &minimizer->base));
        }
    }
}

Status minimizer_run(Minimizer *minimizer, const MinimizerJob *job, bool *is_stuck) {
    if (minimizer->history.size == 0) // which is allocated last
        TRY(allocate_vectors(minimizer));
    TRY(stiffen_springs(minimizer, job, is_stuck));
    if (minimizer->atom_count > MOST_ATOMS_TO_KEEP_VECTORS) {
        runtime_retire_plans(minimizer->stepper->runtime);
        owner_release(&minimizer->vectors);
    }
    return STATUS_OK;
}
