#include "nonbonded/parameter_upload.h"

static void add_all(IndexSet *set, const IndexSet *more) {
    for (int i = 0; i < more->count; i++)
        index_set_add(set, more->items[i]);
}

void parameter_upload_take_change(ParameterUpload *upload) {
    const ModelChange *change = &upload->parts->particles.model->change;
    add_all(&upload->particles, &change->particles);
    add_all(&upload->exceptions, &change->exceptions);
    upload->table |= change->table;
    upload->cores |= change->perturbation;
    upload->may_differ |= change->particles.count > 0 || change->exceptions.count > 0;
}

static bool needs_placing(const ParameterUpload *upload) {
    return upload->everything ||
           (upload->may_differ && upload->order_version != upload->module.runtime->order.version);
}

static bool needs_cores(const ParameterUpload *upload) {
    return upload->everything || upload->cores || upload->request.direct != upload->written.direct ||
           upload->request.coupling_groups != upload->written.coupling_groups;
}

bool parameter_upload_is_current(const ParameterUpload *upload) {
    return !needs_placing(upload) && !upload->table && upload->particles.count == 0;
}

static IndexList all_or(const IndexSet *set, bool takes_all, int count) {
    return takes_all ? (IndexList){NULL, count} : (IndexList){set->items, set->count};
}

static Status write_rows(const ParameterUpload *upload) {
    Parts *parts = upload->parts;
    RowScatter *scatter = &upload->module.runtime->scatter;
    const ModelSpec *spec = &parts->particles.model->spec;
    const PerturbedData *perturbed = parts->perturbed.is_ready ? &parts->perturbed.data : NULL;
    const IndexList particles =
        all_or(&upload->particles, needs_placing(upload) || upload->table, spec->particle_count);
    const IndexList exceptions = all_or(&upload->exceptions, upload->everything, spec->exception_count);
    TRY(runtime_begin_rows(upload->module.runtime));
    for (int i = 0; i < particles.count; i++) {
        TRY(particles_write(&parts->particles, index_at(particles, i)));
        if (perturbed)
            TRY(perturbed_data_write_particle(perturbed, index_at(particles, i)));
    }
    for (int i = 0; i < exceptions.count; i++) {
        TRY(exceptions_write(&parts->exceptions, index_at(exceptions, i)));
        if (perturbed)
            TRY(perturbed_data_write_exception(perturbed, index_at(exceptions, i)));
    }
    if (perturbed && needs_cores(upload))
        TRY(perturbed_data_write_cores(perturbed, &upload->request));
    TRY(row_scatter_end(scatter));
    TRY(particles_drop_old_marks(&parts->particles));
    return row_scatter_end(scatter);
}

Status parameter_upload_send(ParameterUpload *upload) {
    if (parameter_upload_is_current(upload) && !needs_cores(upload) && upload->exceptions.count == 0)
        return STATUS_OK;
    Parts *parts = upload->parts;
    Runtime *runtime = upload->module.runtime;
    if (upload->table) {
        runtime_forget_plans(runtime);
        particles_take_table(&parts->particles);
        TRY(potential_upload_lj_table(&parts->direct.potential));
    }
    if (needs_placing(upload)) {
        TRY(exceptions_place(&parts->exceptions));
        if (parts->perturbed.is_ready)
            TRY(perturbed_data_place(&parts->perturbed.data));
    }
    const bool had_lj = particles_have_lj(&parts->particles);
    const Status status = write_rows(upload);
    if (particles_have_lj(&parts->particles) != had_lj && parts->direct.pass.evaluators[EVALUATOR_GENERATED])
        pair_pass_forget_kernels(&parts->direct.pass);
    upload->cores = status != STATUS_OK;
    TRY(status);
    index_set_clear(&upload->particles);
    index_set_clear(&upload->exceptions);
    if (needs_placing(upload))
        upload->order_version = runtime->order.version;
    upload->everything = upload->table = false;
    upload->written = upload->request;
    return STATUS_OK;
}

static Status refit(Module *module) {
    return payload_refit(&((ParameterUpload *)module)->parts->particles.payload);
}

static Status prepare(Module *module) {
    return parameter_upload_send((ParameterUpload *)module);
}

static Status add_stages(Module *module, Chain *trunk) {
    return payload_add_stage(&((ParameterUpload *)module)->parts->particles.payload, trunk);
}

static const ModuleMethods METHODS = {.refit = refit, .prepare = prepare, .add_stages = add_stages};

Status parameter_upload_initialize(ParameterUpload *upload, Parts *parts, bool may_differ) {
    const Model *model = parts->particles.model;
    upload->module.methods = &METHODS;
    upload->parts = parts;
    upload->everything = true;
    upload->may_differ =
        may_differ || model->perturbation.particle_count > 0 || model->perturbation.exception_count > 0;
    TRY(index_set_initialize(&upload->particles, parts->particles.owner, model->spec.particle_count));
    TRY(index_set_initialize(&upload->exceptions, parts->particles.owner, model->spec.exception_count));
    return runtime_add(parts->particles.runtime, &upload->module);
}
