#include "engine/courier.h"

Status courier_initialize(Courier *courier, const Model *model) {
    courier->everything = true;
    courier->may_differ = model->perturbation.particle_count > 0 || model->perturbation.exception_count > 0;
    TRY(index_set_initialize(&courier->particles, model->spec.particle_count));
    return index_set_initialize(&courier->exceptions, model->spec.exception_count);
}

void courier_release(Courier *courier) {
    index_set_release(&courier->particles);
    index_set_release(&courier->exceptions);
}

static void add_all(IndexSet *set, const IndexSet *more) {
    for (int i = 0; i < more->count; i++)
        index_set_add(set, more->items[i]);
}

void courier_take_change(Courier *courier, const Model *model) {
    const ModelChange *change = &model->change;
    add_all(&courier->particles, &change->particles);
    add_all(&courier->exceptions, &change->exceptions);
    courier->table |= change->table;
    courier->cores |= change->perturbation;
    courier->may_differ |= change->particles.count > 0 || change->exceptions.count > 0;
}

static bool needs_placing(const Courier *courier) {
    return courier->everything || (courier->is_misplaced && courier->may_differ);
}

static bool needs_cores(const Courier *courier, const Request *request) {
    return courier->everything || courier->cores || request->direct != courier->selection.direct ||
           request->coupling_groups != courier->selection.coupling_groups;
}

bool courier_has_news(const Courier *courier, const Request *request) {
    return needs_placing(courier) || needs_cores(courier, request) || courier->table ||
           courier->particles.count > 0 || courier->exceptions.count > 0;
}

static IndexList all_or(const IndexSet *set, bool takes_all, int count) {
    return takes_all ? (IndexList){NULL, count} : (IndexList){set->items, set->count};
}

static Status write_rows(const Courier *courier, Parts *parts, const Request *request, bool *gained_lj) {
    const ModelSpec *spec = &parts->atoms.target->model->spec;
    const PerturbedData *perturbed = parts->perturbed.is_ready ? &parts->perturbed.data : NULL;
    const IndexList particles =
        all_or(&courier->particles, needs_placing(courier) || courier->table, spec->particle_count);
    const IndexList exceptions = all_or(&courier->exceptions, courier->everything, spec->exception_count);
    for (int i = 0; i < particles.count; i++) {
        TRY(roster_write(&parts->roster, index_at(particles, i), gained_lj));
        if (perturbed)
            TRY(perturbed_data_write_particle(perturbed, index_at(particles, i)));
    }
    for (int i = 0; i < exceptions.count; i++) {
        TRY(pairs_write_exception(&parts->pairs, index_at(exceptions, i)));
        if (perturbed)
            TRY(perturbed_data_write_exception(perturbed, index_at(exceptions, i)));
    }
    if (perturbed && needs_cores(courier, request))
        TRY(perturbed_data_write_cores(perturbed, request));
    return patcher_end(&parts->atoms.patcher);
}

Status courier_deliver(Courier *courier, Parts *parts, DeviceStream *stream, const Request *request,
                       Consequences *consequences) {
    Atoms *atoms = &parts->atoms;
    *consequences = (Consequences){.new_graphs = courier->table};
    if (courier->table) {
        roster_take_table(&parts->roster);
        TRY(potential_upload_lj_table(&parts->pairs.potential));
    }
    if (needs_placing(courier)) {
        TRY(pairs_place_exceptions(&parts->pairs));
        if (parts->perturbed.is_ready)
            TRY(perturbed_data_place(&parts->perturbed.data));
    }
    const double bounds = atoms->charge_bound * atoms->root_c6_bound;
    patcher_begin(&atoms->patcher, stream);
    const Status status = write_rows(courier, parts, request, &consequences->new_list);
    consequences->new_graphs |= atoms->charge_bound * atoms->root_c6_bound != bounds;
    courier->cores = status != STATUS_OK;
    TRY(status);
    index_set_clear(&courier->particles);
    index_set_clear(&courier->exceptions);
    courier->is_misplaced &= !needs_placing(courier);
    courier->everything = courier->table = false;
    courier->selection = *request;
    return STATUS_OK;
}
