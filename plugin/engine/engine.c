#include "engine/engine.h"

#include "base/memory.h"
#include "engine/analyzer.h"
#include "engine/courier.h"
#include "engine/schedule.h"
#include "engine/state_evaluator.h"
#include "engine/watch.h"

#include <stdlib.h>

struct Engine {
    EngineHost host;
    Model *model;
    Target target;
    Parts parts;
    Schedule schedule;
    Watch watch;
    Analyzer analyzer;
    StateEvaluator evaluator;
    Courier courier;

    bool needs_survey, needs_meshes, needs_frame, needs_rebuild, needs_influence;
    size_t wanted_list_words;   // if the list is to grow
    size_t surveyed_list_words; // its size after the latest survey, once known
    Box box;

    bool is_begun;
    Request request;
    EngineBuffers buffers;
    DeviceBuffer no_corrections;
    long long evaluations;
};

static Status check_device(const EngineHost *host) {
    const DeviceInfo *device = device_info(host->context);
    if (!device->has_int64_atomics)
        return status_fail(STATUS_UNSUPPORTED, "%s has no 64-bit atomics", device->name);
    if (!device->has_fp64 && host->precision != PRECISION_SINGLE)
        return status_fail(STATUS_UNSUPPORTED, "%s has no double precision", device->name);
    if (device->max_group_size < MESH_GROUP)
        return status_fail(STATUS_UNSUPPORTED, "%s has no groups of %d threads", device->name, MESH_GROUP);
    return STATUS_OK;
}

static Status initialize(Engine *engine) {
    Parts *parts = &engine->parts;
    TRY(check_device(&engine->host));
    TRY(target_choose_tuning(&engine->target, engine->host.deterministic));
    TRY(schedule_initialize(&engine->schedule, &engine->target));
    TRY(atoms_initialize(&parts->atoms, &engine->target));
    TRY(watch_initialize(&engine->watch, &parts->atoms));
    TRY(list_room_initialize(&parts->room, &parts->atoms));
    TRY(roster_initialize(&parts->roster, &parts->atoms));
    TRY(pairs_initialize(&parts->pairs, &parts->roster, &parts->room));
    TRY(courier_initialize(&engine->courier, engine->model));
    if (engine->host.domain > 0)
        return STATUS_OK;
    if (engine->model->perturbation.soft_count > 0 || engine->model->derivative_term_count > 0)
        TRY(perturbed_initialize(&parts->perturbed, &parts->pairs, engine->host.derivative_columns));
    if (engine->model->spec.method == METHOD_EWALD)
        TRY(ewald_create(&parts->atoms, &parts->ewald));
    return STATUS_OK;
}

Status engine_create(const EngineHost *host, Model *model, Engine **engine) {
    TRY(ALLOCATE(*engine, 1));
    **engine = (Engine){
        .host = *host,
        .model = model,
        .target =
            {host->context, host->stream, host->precision, model, host->domain, host->other_domains + 1, {0}},
        .needs_survey = true,
        .needs_meshes = model->spec.method >= METHOD_PME && host->domain == 0,
    };
    const Status status = initialize(*engine);
    if (status != STATUS_OK) {
        engine_destroy(*engine);
        *engine = NULL;
    }
    return status;
}

static void destroy_meshes(Parts *parts) {
    for (int i = 0; i < SOURCE_KINDS; i++) {
        mesh_destroy(parts->meshes[i]);
        parts->meshes[i] = NULL;
    }
    parts->mesh_count = 0;
}

void engine_destroy(Engine *engine) {
    if (!engine)
        return;
    if (engine->schedule.mesh_stream)
        (void)schedule_synchronize(&engine->schedule);
    schedule_forget_graphs(&engine->schedule);
    destroy_meshes(&engine->parts);
    ewald_destroy(engine->parts.ewald);
    perturbed_release(&engine->parts.perturbed);
    pairs_release(&engine->parts.pairs);
    roster_release(&engine->parts.roster);
    courier_release(&engine->courier);
    state_evaluator_release(&engine->evaluator);
    list_room_release(&engine->parts.room);
    analyzer_release(&engine->analyzer);
    device_buffer_free(&engine->no_corrections);
    watch_release(&engine->watch);
    atoms_release(&engine->parts.atoms);
    schedule_release(&engine->schedule);
    free(engine);
}

void engine_take_change(Engine *engine) {
    courier_take_change(&engine->courier, engine->model);
}

void engine_atoms_reordered(Engine *engine, const int *order) {
    roster_set_order(&engine->parts.roster, order);
    engine->courier.is_misplaced = engine->needs_survey = true;
}

static Status send_changes(Engine *engine, const Request *request) {
    if (!courier_has_news(&engine->courier, request))
        return STATUS_OK;
    DeviceStream *stream = NULL;
    Consequences consequences;
    TRY(schedule_open_early(&engine->schedule, &stream));
    const Status status = courier_deliver(&engine->courier, &engine->parts, stream, request, &consequences);
    engine->needs_rebuild |= consequences.new_list;
    if (consequences.new_graphs)
        schedule_forget_graphs(&engine->schedule);
    return status;
}

Status engine_set_domains(Engine *engine, const int *domains) {
    engine->needs_rebuild = true;
    return target_upload(&engine->target, &engine->parts.atoms.domains, domains);
}

enum { MOST_ENERGIES = SOURCE_KINDS + 2 };

// The partial energies that a request fills, up to a NULL.
static void list_energies(const Parts *parts, const Request *request, const DeviceBuffer **energies) {
    if (request->energy && request->direct)
        *energies++ = &parts->pairs.evaluation.energies;
    if (request->energy && perturbed_has_work(&parts->perturbed, request))
        *energies++ = &parts->perturbed.evaluation.energies;
    if (request->energy && request->reciprocal && parts->ewald)
        *energies++ = ewald_energies(parts->ewald);
    for (int i = 0; request->energy && request->reciprocal && i < parts->mesh_count; i++)
        *energies++ = mesh_energies(parts->meshes[i]);
    *energies = NULL;
}

// The host gave up on an evaluation, as when another force threw: its sums must not reach the next one.
static Status discard_evaluation(Engine *engine) {
    const Atoms *atoms = &engine->parts.atoms;
    const DeviceBuffer *buffers[MOST_ENERGIES + 3] = {&atoms->sums, &engine->parts.perturbed.gradient};
    list_energies(&engine->parts, &engine->request, buffers + 2);
    TRY(schedule_synchronize(&engine->schedule));
    for (const DeviceBuffer **buffer = buffers; *buffer; buffer++)
        TRY(device_buffer_clear(*buffer, 0, (*buffer)->size, engine->host.stream));
    TRY(device_buffer_clear(&atoms->state, 0, STATE_BLOCKS, engine->host.stream));
    engine->needs_rebuild = true;
    engine->is_begun = false;
    return STATUS_OK;
}

static Status take_buffers(Engine *engine, const EngineBuffers *buffers) {
    Atoms *atoms = &engine->parts.atoms;
    const size_t count = (size_t)atoms->count;
    const DeviceType correction = {DEVICE_FLOAT, 4};
    const bool is_mixed = engine->host.precision == PRECISION_MIXED;
    if (is_mixed && buffers->corrections.size == 0 && engine->no_corrections.size == 0)
        TRY(target_allocate(&engine->target, correction, count, &engine->no_corrections));
    engine->buffers = *buffers;
    atoms->positions = buffers->positions;
    atoms->corrections = buffers->corrections.size > 0 ? buffers->corrections : engine->no_corrections;
    TRY(device_buffer_check(&atoms->positions, target_real(&engine->target, 4), count));
    if (is_mixed)
        TRY(device_buffer_check(&atoms->corrections, correction, count));
    TRY(device_buffer_check(&buffers->forces, (DeviceType){DEVICE_INT64, 1}, 3 * count));
    if (engine->parts.perturbed.gradient.size > 0)
        TRY(device_buffer_check(&buffers->derivatives, target_wide(&engine->target),
                                (size_t)buffers->derivative_columns));
    return device_buffer_check(&buffers->energy, target_wide(&engine->target), 1);
}

Status engine_download_positions(Engine *engine, const EngineBuffers *buffers, float **positions) {
    TRY(take_buffers(engine, buffers));
    return atoms_download(&engine->parts.atoms, positions);
}

Status engine_store_charges(Engine *engine, const EngineBuffers *buffers) {
    const IndexSet *changed = &engine->model->change.particles;
    Patcher *patcher = &engine->parts.atoms.patcher;
    TRY(take_buffers(engine, buffers));
    patcher_begin(patcher, engine->host.stream);
    for (int i = 0; i < changed->count; i++)
        TRY(roster_write_host_charge(&engine->parts.roster, changed->items[i]));
    return patcher_end(patcher);
}

// The rare work that waits for the device: a new grid, a larger list, new meshes.
static Status refit(Engine *engine, const EngineBuffers *buffers, const Box *box) {
    Parts *parts = &engine->parts;
    TRY(take_buffers(engine, buffers));
    TRY(schedule_synchronize(&engine->schedule));
    schedule_forget_graphs(&engine->schedule);
    engine->watch.is_pending = false;
    engine->needs_frame = engine->needs_rebuild = true;
    if (engine->needs_survey) {
        TRY(atoms_survey(&parts->atoms, box));
        engine->surveyed_list_words = 0;
    }
    const size_t words =
        engine->wanted_list_words ? engine->wanted_list_words : list_room_estimate(&parts->room);
    TRY(list_room_reserve(&parts->room, words));
    engine->needs_survey = false;
    engine->wanted_list_words = 0;
    if (engine->needs_meshes) {
        const MeshPlan *plans[SOURCE_KINDS] = {&engine->model->coulomb, &engine->model->dispersion};
        const int count = engine->model->spec.method == METHOD_LJPME ? 2 : 1;
        destroy_meshes(parts);
        for (int i = 0; i < count; i++)
            TRY(mesh_create(&parts->atoms, plans[i], box, &engine->host.fft, engine->schedule.mesh_stream,
                            &parts->meshes[i]));
        parts->mesh_count = count;
        engine->needs_meshes = false;
    }
    return STATUS_OK;
}

static Status follow_box(Engine *engine, const Box *box) {
    bool is_same = engine->evaluations > 0;
    for (int i = 0; i < 9; i++)
        is_same &= box->vectors[i / 3][i % 3] == engine->box.vectors[i / 3][i % 3];
    if (is_same || !target_is_periodic(&engine->target))
        return STATUS_OK;
    bool mesh_changed = false;
    TRY(engine->host.domain == 0 ? model_set_box(engine->model, box, &mesh_changed)
                                 : box_check(box, engine->model->spec.cutoff));
    engine->box = *box;
    engine->needs_meshes |= mesh_changed;
    engine->needs_frame = true;
    return STATUS_OK;
}

// Brings the device up to date with the host, and gives the stream that an evaluation starts on.
static Status open_evaluation(Engine *engine, const EngineBuffers *buffers, const Request *request,
                              DeviceStream **stream) {
    const Box *box = &request->box;
    if (engine->is_begun)
        TRY(discard_evaluation(engine));
    TRY(follow_box(engine, box));
    if (engine->needs_survey || engine->needs_meshes || engine->wanted_list_words)
        TRY(refit(engine, buffers, box));
    TRY(send_changes(engine, request));
    TRY(schedule_open(&engine->schedule, stream));
    if (engine->needs_frame || engine->needs_rebuild)
        TRY(atoms_set_frame(&engine->parts.atoms, *stream, box, engine->needs_rebuild));
    engine->needs_influence |= engine->needs_frame;
    engine->needs_frame = engine->needs_rebuild = false;
    return STATUS_OK;
}

static void note_begun(Engine *engine, const Request *request) {
    engine->is_begun = true;
    engine->request = *request;
    engine->evaluations++;
}

Status engine_begin(Engine *engine, const EngineBuffers *buffers, const Request *request, double *energy) {
    const Parts *parts = &engine->parts;
    *energy = 0;
    const bool has_terms =
        engine->host.domain == 0 ? model_has_terms(engine->model, request) : request->direct;
    if (!(request->forces || request->energy) || !has_terms)
        return engine->is_begun ? discard_evaluation(engine) : STATUS_OK;
    DeviceStream *stream = NULL;
    TRY(open_evaluation(engine, buffers, request, &stream));
    if (engine->needs_influence && request->reciprocal) {
        for (int i = 0; i < parts->mesh_count; i++)
            TRY(mesh_set_box(parts->meshes[i], stream, &request->box, (Strain){0}));
        engine->needs_influence = false;
    }
    note_begun(engine, request);
    TRY(schedule_run(&engine->schedule, parts, request));
    if (request->energy && engine->host.domain == 0)
        *energy = model_constant_energy(engine->model, request);
    return STATUS_OK;
}

// Plans for the next evaluation from what the kernels reported.
static Status digest(Engine *engine, const uint32_t *state) {
    if (state[STATE_WAS_NOT_FINITE]) {
        engine->needs_survey = true;
        if (engine->host.domain > 0)
            return STATUS_OK; // one report is enough
        return status_fail(STATUS_INVALID, "Particle coordinate is NaN, infinite or beyond %g nm",
                           MAX_COORDINATE);
    }
    const size_t words = list_room_needed(state);
    if (engine->surveyed_list_words == 0)
        engine->surveyed_list_words = words;
    if (words > 2 * engine->surveyed_list_words || 2 * words < engine->surveyed_list_words)
        engine->needs_survey = true;
    const size_t roomy = words + words / 4;
    if (engine->needs_survey || list_room_should_reserve(&engine->parts.room, words, roomy))
        engine->wanted_list_words = roomy;
    return STATUS_OK;
}

Status engine_finish(Engine *engine, bool inspect, bool *repeat) {
    *repeat = false;
    if (!engine->is_begun)
        return STATUS_OK;
    const Parts *parts = &engine->parts;
    TRY(schedule_close(&engine->schedule, parts, &engine->request, &engine->buffers));
    const DeviceBuffer *energies[MOST_ENERGIES + 1];
    list_energies(parts, &engine->request, energies);
    for (const DeviceBuffer **buffer = energies; *buffer; buffer++)
        TRY(atoms_export_energy(&parts->atoms, engine->host.stream, *buffer, &engine->buffers.energy));
    engine->is_begun = false;

    Sighting sighting;
    if (inspect || engine->request.energy || engine->host.deterministic)
        TRY(watch_now(&engine->watch, &sighting));
    else
        TRY(watch_step(&engine->watch, &sighting));
    if (!sighting.is_new)
        return STATUS_OK;
    TRY(digest(engine, sighting.state));
    // Which clusters found room in a full list is a matter of timing, and it shows in the last bits.
    *repeat = engine->host.deterministic && sighting.state[STATE_OVERFLOW] && engine->wanted_list_words > 0;
    return STATUS_OK;
}

Status engine_analyze(Engine *engine, const EngineBuffers *buffers, const Request *request, double *forces,
                      Analysis *analysis) {
    const Request whole = {
        request->box, true, true, request->direct, request->reciprocal, request->coupling_groups};
    DeviceStream *stream = NULL;
    TRY(analyzer_prepare(&engine->analyzer, &engine->parts));
    TRY(open_evaluation(engine, buffers, &whole, &stream));
    TRY(schedule_synchronize(&engine->schedule));
    *analysis = (Analysis){0};
    if (engine->host.domain == 0)
        model_analyze_constants(engine->model, &whole, analysis);
    engine->needs_influence = true;
    note_begun(engine, &whole);
    TRY(analyzer_run(&engine->analyzer, &engine->parts, engine->schedule.mesh_stream, &whole, forces,
                     analysis));
    engine->is_begun = false;
    Sighting sighting;
    TRY(watch_now(&engine->watch, &sighting));
    return digest(engine, sighting.state);
}

Status engine_state_energies(Engine *engine, const Request *request, const double *states, int state_count,
                             double *differences) {
    Parts *parts = &engine->parts;
    if (!parts->perturbed.is_ready) {
        engine->courier.everything = true;
        TRY(perturbed_initialize(&parts->perturbed, &parts->pairs, engine->host.derivative_columns));
    }
    TRY(send_changes(engine, request));
    TRY(schedule_synchronize(&engine->schedule));
    return state_evaluator_run(&engine->evaluator, parts, engine->model, engine->schedule.mesh_stream,
                               request, states, state_count, differences);
}

Status engine_time_stages(Engine *engine, bool on) {
    return schedule_set_timed(&engine->schedule, on);
}

Status engine_report(Engine *engine, EngineReport *report) {
    const Schedule *schedule = &engine->schedule;
    Sighting sighting;
    TRY(watch_now(&engine->watch, &sighting));
    *report = (EngineReport){
        .evaluations = engine->evaluations,
        .list_builds = sighting.state[STATE_BUILDS],
        .list_overflows = sighting.state[STATE_OVERFLOWS],
        .list_entries = list_room_needed(sighting.state),
        .list_capacity = list_room_capacity(&engine->parts.room),
        .list_radius = engine->model->spec.method == METHOD_NO_CUTOFF ? 0 : engine->parts.atoms.list_radius,
        .device_bytes = device_allocated_bytes(engine->host.context),
        .timed_evaluations = schedule->timed_evaluations,
    };
    for (int stage = 0; stage < STAGE_COUNT && schedule->timed_evaluations > 0; stage++)
        report->stage_microseconds[stage] =
            schedule->total_microseconds[stage] / (double)schedule->timed_evaluations;
    return STATUS_OK;
}
