#include "nonbonded/particles/particles.h"

#define FAINTEST_LJ 1e-30 // too small an LJ term for a float counts as none; NaN does not

enum { PARTICLES_PER_OLD_MARK = 64 };

static void set_mark(Particles *particles, int particle, Mark mark) {
    particles->mark_counts[particles->marks[particle]]--;
    particles->mark_counts[mark]++;
    particles->marks[particle] = (unsigned char)mark;
}

Status particles_initialize(Particles *particles, Owner *owner, Runtime *runtime, Model *model) {
    const ModelSpec *spec = &model->spec;
    particles->owner = owner;
    particles->runtime = runtime;
    particles->model = model;
    TRY(payload_initialize(&particles->payload, &runtime->atoms));
    TRY(OWN_ARRAY(owner, particles->marks, spec->particle_count));
    TRY(OWN_ARRAY(owner, particles->type_has_lj, spec->additions.type_count));
    particles->mark_counts[MARK_NONE] = spec->particle_count;
    for (int i = 0; i < spec->particle_offset_count; i++)
        if (spec->particle_offsets[i].scale.epsilon != 0)
            set_mark(particles, spec->particle_offsets[i].target, MARK_BY_OFFSETS);
    particles_take_table(particles);
    return STATUS_OK;
}

void particles_define(const Particles *particles, ProgramText *text) {
    define_real(text, "COULOMB_CONSTANT", particles->model->coulomb_constant);
    define_int(text, "MIXING", (int)particles->model->spec.additions.mixing);
    define_int(text, "GEOMETRIC_MIXING", MIXING_GEOMETRIC);
    define_int(text, "TABLE_MIXING", MIXING_TABLE);
}

void particles_take_table(Particles *particles) {
    const PairAdditions *additions = &particles->model->spec.additions;
    const PairCoefficients *pair = additions->table;
    for (int type = 0; type < additions->type_count; type++) {
        particles->type_has_lj[type] = false;
        for (int other = 0; other < additions->type_count; other++, pair++)
            particles->type_has_lj[type] |= pair->c12 != 0 || pair->c6 != 0 || pair->c4 != 0;
    }
}

// As root_c6 in particles.cl reads them.
static void store_lj(Particles *particles, int particle, double stored[2]) {
    const Model *model = particles->model;
    const PairAdditions *additions = &model->spec.additions;
    const bool has_table = additions->mixing == MIXING_TABLE;
    if (model_is_soft(model, particle)) {
        stored[0] = additions->type_count; // the type with no pairs
        return;
    }
    const MixingValues lj = model_mixing_values(model, particle, &model->particles[particle]);
    const bool has_lj =
        has_table ? particles->type_has_lj[additions->types[particle]] : !(lj.depth[0] < FAINTEST_LJ);
    const Mark mark = particles->marks[particle];
    particles->runtime->needs_sort |= has_lj && mark == MARK_NONE;
    if (mark != MARK_BY_OFFSETS && (has_lj || mark == MARK_HAS))
        set_mark(particles, particle, has_lj ? MARK_HAS : MARK_HAD);
    const double depth = has_table ? model_dispersion_source(model, particle) : lj.depth[0];
    stored[0] = has_table || has_lj ? lj.width[0] : 0;
    if (particles->marks[particle] != MARK_NONE)
        stored[1] = depth < FAINTEST_LJ ? -0.0 : depth;
}

Status particles_write(Particles *particles, int particle) {
    const Model *model = particles->model;
    double row[4] = {model->particles[particle].charge, 0, 0, model_dispersion_source(model, particle)};
    store_lj(particles, particle, row + 1);
    return row_scatter_write(&particles->runtime->scatter, &particles->payload.rows,
                             particles_place(particles, particle), row);
}

Status particles_drop_old_marks(Particles *particles) {
    const int count = particles->model->spec.particle_count;
    if (particles->mark_counts[MARK_HAD] <= count / PARTICLES_PER_OLD_MARK)
        return STATUS_OK;
    particles->runtime->needs_sort = true;
    for (int particle = 0; particle < count; particle++)
        if (particles->marks[particle] == MARK_HAD) {
            set_mark(particles, particle, MARK_NONE);
            TRY(particles_write(particles, particle));
        }
    return STATUS_OK;
}

Status particles_write_openmm_charge(const Particles *particles, int particle) {
    Runtime *runtime = particles->runtime;
    return row_scatter_write_last(&runtime->scatter, &runtime->atoms.positions,
                                  particles_place(particles, particle),
                                  particles->model->particles[particle].charge);
}
