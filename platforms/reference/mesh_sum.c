#include "reference/mesh_sum.h"

#include <string.h>

static size_t point_count(const MeshPlan *plan) {
    return (size_t)plan->size[0] * (size_t)plan->size[1] * (size_t)plan->size[2];
}

void mesh_sum_free(MeshSum *mesh) {
    owner_release(&mesh->owner);
    *mesh = (MeshSum){0};
}

static Status allocate(MeshSum *mesh, const MeshPlan *plan) {
    TRY(fft_create(&mesh->owner, plan->size, &mesh->fft));
    for (int axis = 0; axis < 3; axis++) {
        TRY(OWN_ARRAY(&mesh->owner, mesh->factors[axis], plan->size[axis]));
        for (int index = 0; index < plan->size[axis]; index++)
            mesh->factors[axis][index] = mesh_axis_factor(plan, axis, index);
    }
    TRY(OWN_ARRAY(&mesh->owner, mesh->grid, point_count(plan)));
    return OWN_ARRAY(&mesh->owner, mesh->influence, point_count(plan));
}

// The parts of G in mesh_plan.h.
typedef struct Wave {
    double k[3], length;
    double mean[3], variances[3]; // of k over its aliases; the variances are along the reciprocal vectors
    double scale;                 // G over the spectrum
    double denominator;           // D
} Wave;

// Keeping only the real part of the potential does G's averaging at size / 2.
static Wave wave_at(const MeshSum *mesh, const MeshPlan *plan, const Box *reciprocal, const int index[3]) {
    Wave wave = {.scale = 1};
    for (int axis = 0; axis < 3; axis++) {
        const AxisFactor *factor = &mesh->factors[axis][index[axis]];
        const double *b = reciprocal->vectors[axis];
        const int size = plan->size[axis],
                  m = index[axis] < (size + 1) / 2 ? index[axis] : index[axis] - size;
        for (int component = 0; component < 3; component++) {
            wave.k[component] += 2 * PI * m * b[component];
            wave.mean[component] += 2 * PI * factor->mean * b[component];
        }
        wave.variances[axis] = 4 * PI * PI * (factor->square - factor->mean * factor->mean);
        wave.denominator += wave.variances[axis] * dot(b, b);
        wave.scale *= factor->weight;
    }
    wave.length = sqrt(dot(wave.k, wave.k));
    wave.denominator += dot(wave.mean, wave.mean);
    if (plan->split.kind != SPLIT_DISPERSION)
        wave.scale = wave.length == 0 ? 0 : wave.scale / wave.denominator;
    return wave;
}

Status mesh_sum_prepare(MeshSum *mesh, const MeshPlan *plan, const Box *box) {
    if (memcmp(mesh->fft.size, plan->size, sizeof plan->size) != 0) {
        mesh_sum_free(mesh);
        const Status status = allocate(mesh, plan);
        if (status != STATUS_OK) {
            mesh_sum_free(mesh);
            return status;
        }
    }
    if (boxes_are_equal(&mesh->box, box))
        return STATUS_OK;
    mesh->box = *box;
    const Box reciprocal = box_reciprocal(box);
    double *next = mesh->influence;
    for (int x = 0; x < plan->size[0]; x++)
        for (int y = 0; y < plan->size[1]; y++)
            for (int z = 0; z < plan->size[2]; z++) {
                const Wave wave = wave_at(mesh, plan, &reciprocal, (int[]){x, y, z});
                *next++ = wave.scale * split_spectrum(&plan->split, wave.length);
            }
    return STATUS_OK;
}

typedef struct Stencil {
    size_t offsets[3][MESH_MAX_ORDER]; // a point's place in the grid is the sum over the axes
    double weights[3][MESH_MAX_ORDER], slopes[3][MESH_MAX_ORDER];
} Stencil;

static Stencil stencil_at(const MeshPlan *plan, const Box *reciprocal, const double position[3]) {
    Stencil stencil;
    size_t stride = 1;
    for (int axis = 2; axis >= 0; axis--) {
        const double coordinate = wrapped_fraction(reciprocal, axis, position) * plan->size[axis];
        const int cell = (int)coordinate;
        window_weights(plan->order, &plan->blend, coordinate - cell, stencil.weights[axis],
                       stencil.slopes[axis]);
        for (int i = 0; i < plan->order; i++)
            stencil.offsets[axis][i] = (size_t)((cell + i) % plan->size[axis]) * stride;
        stride *= (size_t)plan->size[axis];
    }
    return stencil;
}

static void spread(Complex *grid, int order, const Stencil *stencil, double source) {
    for (int x = 0; x < order; x++)
        for (int y = 0; y < order; y++) {
            Complex *row = grid + stencil->offsets[0][x] + stencil->offsets[1][y];
            const double share = source * stencil->weights[0][x] * stencil->weights[1][y];
            for (int z = 0; z < order; z++)
                row[stencil->offsets[2][z]].real += share * stencil->weights[2][z];
        }
}

// Returns the potential, and adds its gradient in mesh coordinates.
static double gather(const Complex *grid, int order, const Stencil *stencil, double gradient[3]) {
    double potential = 0;
    for (int x = 0; x < order; x++)
        for (int y = 0; y < order; y++) {
            const Complex *row = grid + stencil->offsets[0][x] + stencil->offsets[1][y];
            double value = 0, slope = 0;
            for (int z = 0; z < order; z++) {
                value += row[stencil->offsets[2][z]].real * stencil->weights[2][z];
                slope += row[stencil->offsets[2][z]].real * stencil->slopes[2][z];
            }
            gradient[0] += stencil->slopes[0][x] * stencil->weights[1][y] * value;
            gradient[1] += stencil->weights[0][x] * stencil->slopes[1][y] * value;
            gradient[2] += stencil->weights[0][x] * stencil->weights[1][y] * slope;
            potential += stencil->weights[0][x] * stencil->weights[1][y] * value;
        }
    return potential;
}

// What a strain does through G. It leaves the transform of the sources as it is.
static void add_influence_virial(const MeshSum *mesh, const MeshPlan *plan, double scale,
                                 double virial[3][3]) {
    const Box reciprocal = box_reciprocal(&mesh->box);
    const size_t row = plan->size[2], plane = row * plan->size[1];
    for (size_t i = 1; i < point_count(plan); i++) { // G(0) does not depend on the box
        const int index[3] = {(int)(i / plane), (int)(i % plane / row), (int)(i % row)};
        const Wave wave = wave_at(mesh, plan, &reciprocal, index);
        const double power = scale * complex_norm(mesh->grid[i]) / 2;
        const double slope = wave.scale * split_spectrum_slope(&plan->split, wave.length);
        add_outer_product(virial, power * slope / wave.length, wave.k);
        if (plan->split.kind == SPLIT_DISPERSION)
            continue;
        const double by_denominator = -2 * power * mesh->influence[i] / wave.denominator;
        add_outer_product(virial, by_denominator, wave.mean);
        for (int axis = 0; axis < 3; axis++)
            add_outer_product(virial, by_denominator * wave.variances[axis], reciprocal.vectors[axis]);
    }
}

// Turns the sources' transform into the potential's, and adds the energy and the virial.
static void solve(MeshSum *mesh, const MeshPlan *plan, Sum *sum) {
    const bool is_dispersion = plan->split.kind == SPLIT_DISPERSION;
    const double scale = (is_dispersion ? -1 : sum->model->coulomb_constant) / box_volume(&mesh->box);
    if (sum->wants_virial)
        add_influence_virial(mesh, plan, scale, sum->totals.virial);
    double energy = 0;
    for (size_t i = 0; i < point_count(plan); i++) {
        Complex *mode = &mesh->grid[i];
        const double factor = scale * mesh->influence[i];
        energy += factor * complex_norm(*mode) / 2;
        mode->real *= factor;
        mode->imaginary *= factor;
    }
    *(is_dispersion ? &sum->totals.lennard_jones : &sum->totals.coulomb) += energy;
    add_to_diagonal(sum->totals.virial, energy);
}

static double source_of(const MeshPlan *plan, const Model *model, int particle) {
    return plan->split.kind == SPLIT_DISPERSION ? model_dispersion_source(model, particle)
                                                : model->particles[particle].charge;
}

void mesh_sum_add(MeshSum *mesh, const MeshPlan *plan, Sum *sum) {
    const Model *model = sum->model;
    const Box reciprocal = box_reciprocal(&sum->box);
    memset(mesh->grid, 0, point_count(plan) * sizeof *mesh->grid);
    const IndexList particles = source_particles(sum);
    for (int i = 0; i < particles.count; i++) {
        const Stencil stencil = stencil_at(plan, &reciprocal, sum->positions[index_at(particles, i)]);
        spread(mesh->grid, plan->order, &stencil, sum->trial ? sum->trial[i] : source_of(plan, model, i));
    }
    fft_execute(&mesh->fft, mesh->grid, true);
    solve(mesh, plan, sum);
    if (!sum->forces && !sum->potentials)
        return;
    fft_execute(&mesh->fft, mesh->grid, false);
    for (int rank = 0; sum->potentials && rank < model->perturbation.particle_count; rank++) {
        const Stencil stencil =
            stencil_at(plan, &reciprocal, sum->positions[model->perturbation.particles[rank]]);
        sum->potentials[rank] = gather(mesh->grid, plan->order, &stencil, (double[3]){0});
    }
    for (int i = 0; sum->forces && i < model->spec.particle_count; i++) {
        const Stencil stencil = stencil_at(plan, &reciprocal, sum->positions[i]);
        const double source = source_of(plan, model, i);
        double gradient[3] = {0};
        gather(mesh->grid, plan->order, &stencil, gradient);
        for (int axis = 0; axis < 3; axis++)
            for (int component = 0; component < 3; component++)
                sum->forces[i][component] -=
                    source * gradient[axis] * plan->size[axis] * reciprocal.vectors[axis][component];
    }
}
