#include "all_pairs/tables.h"

#include "base/memory.h"

#include <stdlib.h>

#define MINIMUM_OVER_SIGMA 1.122462048309373 // 2^(1/6)
// So that an atom which fills up a group has a Born radius.
#define FILLER_RADIUS 0.1

typedef struct Row {
    double values[4];
} Row;

// Sets the row of this index from its source.
typedef Row RowWriter(const PairTables *tables, const void *source, int index);

static Status send_rows(const PairTables *tables, const DeviceBuffer *buffer, RowWriter *write,
                        const void *source) {
    Row *rows = NULL;
    TRY(ALLOCATE(rows, buffer->size));
    for (size_t i = 0; i < buffer->size; i++)
        rows[i] = write(tables, source, (int)i);
    const Status status = upload_reals(buffer, tables->config->stream, 0, buffer->size, rows);
    free(rows);
    return status;
}

static Row particle_row(const PairTables *tables, const void *source, int atom) {
    const Model *model = source;
    if (atom >= tables->atom_count)
        return (Row){{0}};
    const Parameters *own = &model->particles[atom];
    return (Row){{own->charge, model->coulomb_constant * own->charge, MINIMUM_OVER_SIGMA * own->sigma / 2,
                  sqrt(12 * own->epsilon)}};
}

static Status fill_exceptions(PairTables *tables, const Model *model, int (*atoms)[2], Row *rows) {
    size_t count = 0;
    for (int i = 0; i < model->spec.exception_count; i++) {
        if (model->is_pure_exclusion[i])
            continue;
        const Parameters *own = &model->exceptions[i];
        for (int end = 0; end < 2; end++)
            atoms[count][end] = model->spec.exceptions[i].atoms[end];
        rows[count++] = (Row){
            {model->coulomb_constant * own->charge, MINIMUM_OVER_SIGMA * own->sigma, 12 * own->epsilon}};
    }
    TRY(config_upload(tables->config, &tables->exception_atoms, atoms));
    return upload_reals(&tables->exceptions, tables->config->stream, 0, count, rows);
}

Status pair_tables_send_model(PairTables *tables, const Model *model) {
    tables->constants.field_slope = 2 * model->reaction_field_k;
    tables->constants.field_c = model->reaction_field_c;
    TRY(send_rows(tables, &tables->particles, particle_row, model));
    if (tables->exception_count == 0)
        return STATUS_OK;
    int(*atoms)[2] = NULL;
    Row *rows = NULL;
    Status status = ALLOCATE(atoms, tables->exception_count);
    if (status == STATUS_OK)
        status = ALLOCATE(rows, tables->exception_count);
    if (status == STATUS_OK)
        status = fill_exceptions(tables, model, atoms, rows);
    free(atoms);
    free(rows);
    return status;
}

static Status own_rows(PairTables *tables, size_t count, DeviceBuffer *buffer) {
    return own_buffer(&tables->owner, tables->config, config_real(tables->config, 4), count, buffer);
}

static Status initialize_model(PairTables *tables, const Model *model) {
    for (int i = 0; i < model->spec.exception_count; i++)
        tables->exception_count += !model->is_pure_exclusion[i];
    const size_t count = (size_t)tables->exception_count;
    TRY(own_buffer(&tables->owner, tables->config, (DeviceType){DEVICE_INT32, 2}, count,
                   &tables->exception_atoms));
    TRY(own_rows(tables, count, &tables->exceptions));
    TRY(own_rows(tables, tables->row_count, &tables->particles));
    return pair_tables_send_model(tables, model);
}

static Row sphere_row(const PairTables *tables, const void *source, int atom) {
    if (atom >= tables->atom_count)
        return (Row){{FILLER_RADIUS}};
    const SolventAtom *own = &((const Solvent *)source)->atoms[atom];
    const double scaled_radius = isnan(own->scaled_radius) ? 0 : own->scaled_radius; // stock leaves it out
    return (Row){{own->radius, scaled_radius, own->neck_type, own->charge}};
}

static Row rescaling_row(const PairTables *tables, const void *source, int atom) {
    if (atom >= tables->atom_count)
        return (Row){{0}};
    const SolventAtom *own = &((const Solvent *)source)->atoms[atom];
    return (Row){{own->alpha, own->beta, own->gamma, own->surface}};
}

static Row neck_row(const PairTables *tables, const void *source, int index) {
    const int types = tables->solvent.neck_types;
    const Neck *necks = ((const Solvent *)source)->necks;
    const Neck there = necks[index], back = necks[index / types + index % types * types];
    return (Row){{there.peak, there.height, back.peak, back.height}};
}

// The series is for a small sphere that lies wholly outside the other.
static void find_reaches(PairTables *tables, const Solvent *solvent) {
    double radius = 0, scaled_radius = 0;
    for (int i = 0; i < tables->atom_count; i++) {
        radius = fmax(radius, solvent->atoms[i].radius);
        scaled_radius = fmax(scaled_radius, fabs(solvent->atoms[i].scaled_radius));
    }
    const double series = fmax(SERIES_RADII * scaled_radius, radius + scaled_radius);
    const double neck = solvent->neck_types > 0 ? 1.001 * (2 * radius + solvent->neck_gap) : 0;
    PairConstants *constants = &tables->constants;
    constants->series_squared = series * series;
    constants->neck_squared = neck * neck;
    constants->near_squared = fmax(constants->series_squared, constants->neck_squared);
}

Status pair_tables_send_solvent(PairTables *tables, const Solvent *solvent) {
    find_reaches(tables, solvent);
    TRY(send_rows(tables, &tables->spheres, sphere_row, solvent));
    TRY(send_rows(tables, &tables->rescalings, rescaling_row, solvent));
    return solvent->neck_types > 0 ? send_rows(tables, &tables->necks, neck_row, solvent) : STATUS_OK;
}

static Status initialize_solvent(PairTables *tables, const Solvent *solvent) {
    tables->solvent = *solvent;
    tables->solvent.atoms = NULL;
    tables->solvent.necks = NULL;
    tables->constants = (PairConstants){.solute = solvent->solute,
                                        .solvent = solvent->solvent,
                                        .kappa = solvent->kappa,
                                        .shift = solvent->shift,
                                        .offset = solvent->offset,
                                        .neck_gap = solvent->neck_gap};
    const size_t count = tables->row_count, types = (size_t)solvent->neck_types;
    TRY(own_rows(tables, count, &tables->spheres));
    TRY(own_rows(tables, count, &tables->rescalings));
    TRY(own_rows(tables, types * types, &tables->necks));
    return pair_tables_send_solvent(tables, solvent);
}

Status pair_tables_initialize(PairTables *tables, const KernelConfig *config, int atom_count,
                              const Model *model, const Solvent *solvent) {
    tables->config = config;
    tables->atom_count = atom_count;
    tables->row_count = blocks_for((size_t)atom_count, TILE_SIZE) * TILE_SIZE;
    if (solvent)
        TRY(initialize_solvent(tables, solvent));
    return model ? initialize_model(tables, model) : STATUS_OK;
}
