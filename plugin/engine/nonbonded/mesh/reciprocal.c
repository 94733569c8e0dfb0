#include "nonbonded/mesh/reciprocal.h"

enum { LEAST_EXPONENT = -40, EXPONENT_BITS = 12 };

// Of the least power of two that no source exceeds at present, which sets the scale of the mesh's integers.
static int bound_exponent(const Reciprocal *reciprocal, SourceKind kind) {
    const double largest = model_largest_source(reciprocal->particles->model, kind);
    int exponent = 0;
    const double mantissa = frexp(fmax(largest, ldexp(1, LEAST_EXPONENT)), &exponent);
    return mantissa == 0.5 ? exponent - 1 : exponent;
}

static int kind_count(const Reciprocal *reciprocal) {
    return model_source_kinds(reciprocal->particles->model, &(Request){.reciprocal = true});
}

// The scales are arguments of the stages, so they are part of the task.
void reciprocal_select(Reciprocal *reciprocal) {
    unsigned task = 1;
    for (int kind = 0; kind < kind_count(reciprocal); kind++)
        task =
            task << EXPONENT_BITS | (unsigned)(bound_exponent(reciprocal, (SourceKind)kind) - LEAST_EXPONENT);
    reciprocal->module.task = task;
}

static void destroy_meshes(Reciprocal *reciprocal) {
    for (int i = 0; i < SOURCE_KINDS; i++) {
        mesh_destroy(reciprocal->meshes[i]);
        reciprocal->meshes[i] = NULL;
    }
    reciprocal->mesh_count = 0;
}

static Status refit(Module *module) {
    Reciprocal *reciprocal = (Reciprocal *)module;
    const Model *model = reciprocal->particles->model;
    const MeshPlan *plans[SOURCE_KINDS] = {&model->coulomb, &model->dispersion};
    if (reciprocal->needs_meshes) {
        const int count = model->spec.method == METHOD_LJPME ? 2 : 1;
        destroy_meshes(reciprocal);
        for (int i = 0; i < count; i++)
            TRY(mesh_create(reciprocal->particles, plans[i], &reciprocal->meshes[i]));
        reciprocal->mesh_count = count;
        reciprocal->needs_meshes = false;
    }
    for (int i = 0; i < reciprocal->mesh_count; i++)
        TRY(mesh_fit_tiles(reciprocal->meshes[i], &module->runtime->evaluation.box));
    return STATUS_OK;
}

static Status follow_box(Module *module, Chain *now) {
    Reciprocal *reciprocal = (Reciprocal *)module;
    const Runtime *runtime = module->runtime;
    if (!module->task || reciprocal->box_version == runtime->box_version)
        return STATUS_OK;
    for (int i = 0; i < reciprocal->mesh_count; i++)
        TRY(mesh_set_box(reciprocal->meshes[i], now, &runtime->evaluation.box, (Strain){0}));
    reciprocal->box_version = runtime->box_version;
    return STATUS_OK;
}

static double source_bound(const Reciprocal *reciprocal, SourceKind kind) {
    return ldexp(1, bound_exponent(reciprocal, kind));
}

// The spread comes before the pairs, and the rest after them. Where a branch is cheap, the meshes go side by
// side.
static Status add_stages(Module *module, Chain *trunk) {
    Reciprocal *reciprocal = (Reciprocal *)module;
    for (int kind = 0; module->task && kind < kind_count(reciprocal); kind++) {
        Chain *chain = &reciprocal->chains[kind];
        *chain = chain_branch(trunk, kind > 0 && trunk->config->tuning.graphs ? TRACK_SIDE : TRACK_URGENT,
                              STAGE_TRANSFORM);
        if (!reciprocal->ewald)
            TRY(mesh_spread(reciprocal->meshes[kind], chain, source_bound(reciprocal, (SourceKind)kind)));
    }
    return STATUS_OK;
}

// All but the spread.
static Status add_sum(const Reciprocal *reciprocal, SourceKind kind, Chain *chain, bool forces, bool energy,
                      Strain strain) {
    if (chain->track == TRACK_URGENT && chain_finds_line(chain))
        chain->track = TRACK_MESH;
    if (reciprocal->ewald)
        return ewald_evaluate(reciprocal->ewald, chain, forces, energy, strain);
    TRY(mesh_solve(reciprocal->meshes[kind], chain, source_bound(reciprocal, kind), energy));
    Chain gather = *chain;
    chain_join_line(&gather);
    return forces ? mesh_gather(reciprocal->meshes[kind], &gather) : STATUS_OK;
}

static Status add_late_stages(Module *module) {
    Reciprocal *reciprocal = (Reciprocal *)module;
    const Evaluation *evaluation = &module->runtime->evaluation;
    ProbeAtoms watched = reciprocal->watched;
    for (int kind = 0; module->task && kind < kind_count(reciprocal); kind++) {
        Chain *chain = &reciprocal->chains[kind];
        TRY(add_sum(reciprocal, (SourceKind)kind, chain, evaluation->forces, evaluation->energy,
                    (Strain){0}));
        if (!watched.atoms)
            continue;
        TRY(reciprocal_probe(reciprocal, (SourceKind)kind, chain, watched));
        watched.first += (int)watched.atoms->size;
    }
    return STATUS_OK;
}

const DeviceBuffer *reciprocal_energies(const Reciprocal *reciprocal, SourceKind kind) {
    return reciprocal->ewald ? ewald_energies(reciprocal->ewald) : mesh_energies(reciprocal->meshes[kind]);
}

static Status export_sums(Module *module, Chain *openmm) {
    const Reciprocal *reciprocal = (Reciprocal *)module;
    for (int kind = 0; module->task && kind < kind_count(reciprocal); kind++)
        TRY(runtime_export_energy(module->runtime, openmm,
                                  reciprocal_energies(reciprocal, (SourceKind)kind)));
    return STATUS_OK;
}

static Status clear_sums(Module *module) {
    const Reciprocal *reciprocal = (Reciprocal *)module;
    for (int kind = 0; kind < (reciprocal->ewald ? 1 : reciprocal->mesh_count); kind++)
        TRY(runtime_clear(module->runtime, reciprocal_energies(reciprocal, (SourceKind)kind)));
    return STATUS_OK;
}

static const ModuleMethods METHODS = {.refit = refit,
                                      .follow_box = follow_box,
                                      .add_stages = add_stages,
                                      .add_late_stages = add_late_stages,
                                      .export_sums = export_sums,
                                      .clear_sums = clear_sums};

Status reciprocal_initialize(Reciprocal *reciprocal, const Particles *particles) {
    reciprocal->module.methods = &METHODS;
    reciprocal->particles = particles;
    reciprocal->needs_meshes = particles->model->spec.method != METHOD_EWALD;
    if (!reciprocal->needs_meshes)
        TRY(ewald_create(particles, &reciprocal->ewald));
    return runtime_add(particles->runtime, &reciprocal->module);
}

void reciprocal_release(Reciprocal *reciprocal) {
    runtime_remove(&reciprocal->module);
    destroy_meshes(reciprocal);
}

Status reciprocal_analyze(Reciprocal *reciprocal, SourceKind kind, Chain *now, Strain strain) {
    reciprocal->box_version = -1;
    if (!reciprocal->ewald) {
        TRY(mesh_set_box(reciprocal->meshes[kind], now, &reciprocal->module.runtime->evaluation.box, strain));
        TRY(mesh_spread(reciprocal->meshes[kind], now, source_bound(reciprocal, kind)));
    }
    return add_sum(reciprocal, kind, now, !strain.is_set, true, strain);
}

Status reciprocal_probe(const Reciprocal *reciprocal, SourceKind kind, Chain *chain, ProbeAtoms probes) {
    return reciprocal->ewald ? ewald_probe(reciprocal->ewald, chain, probes)
                             : mesh_probe(reciprocal->meshes[kind], chain, probes);
}

Status reciprocal_solve_probes(const Reciprocal *reciprocal, SourceKind kind, Chain *now, ProbeAtoms probes) {
    return reciprocal->ewald ? ewald_solve_probes(reciprocal->ewald, now, probes)
                             : mesh_solve_probes(reciprocal->meshes[kind], now, probes);
}
