#include "reference/ewald_sum.h"

#include <string.h>

static size_t wave_count(const int limits[3]) {
    return (size_t)limits[0] * (size_t)(2 * limits[1] - 1) * (size_t)(2 * limits[2] - 1);
}

Status ewald_sum_create(Owner *owner, const int limits[3], EwaldSum *ewald) {
    *ewald = (EwaldSum){.limits = {limits[0], limits[1], limits[2]}};
    for (int axis = 0; axis < 3; axis++)
        TRY(OWN_ARRAY(owner, ewald->phases[axis], 2 * limits[axis] - 1));
    return OWN_ARRAY(owner, ewald->waves, wave_count(limits));
}

static void set_phases(EwaldSum *ewald, const Box *reciprocal, const double position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double angle = 2 * PI * wrapped_fraction(reciprocal, axis, position);
        const int limit = ewald->limits[axis];
        for (int m = 1 - limit; m < limit; m++)
            ewald->phases[axis][m + limit - 1] = (Complex){cos(m * angle), sin(m * angle)};
    }
}

static Complex phase(const EwaldSum *ewald, int axis, int m) {
    return ewald->phases[axis][m + ewald->limits[axis] - 1];
}

static void add_charge(EwaldSum *ewald, double charge) {
    const int *limits = ewald->limits;
    Complex *wave = ewald->waves;
    for (int x = 0; x < limits[0]; x++)
        for (int y = 1 - limits[1]; y < limits[1]; y++) {
            const Complex row = complex_product(phase(ewald, 0, x), phase(ewald, 1, y));
            for (int z = 1 - limits[2]; z < limits[2]; z++, wave++) {
                const Complex term = complex_product(row, phase(ewald, 2, z));
                wave->real += charge * term.real;
                wave->imaginary += charge * term.imaginary;
            }
        }
}

// Turns the structure factors into the potential's coefficients, and adds the energy and the virial.
static void solve(EwaldSum *ewald, Sum *sum) {
    const int *limits = ewald->limits;
    const Box *box = &sum->box;
    const Split *split = &sum->model->coulomb.split;
    Complex *wave = ewald->waves;
    double total = 0;
    for (int x = 0; x < limits[0]; x++) {
        const double scale = (x == 0 ? 1 : 2) * sum->model->coulomb_constant / box_volume(box);
        for (int y = 1 - limits[1]; y < limits[1]; y++)
            for (int z = 1 - limits[2]; z < limits[2]; z++, wave++) {
                const double k[3] = {2 * PI * x / box->vectors[0][0], 2 * PI * y / box->vectors[1][1],
                                     2 * PI * z / box->vectors[2][2]};
                const double k2 = dot(k, k);
                const double factor = k2 > 0 ? scale * split_spectrum(split, sqrt(k2)) / k2 : 0;
                const double energy = factor * complex_norm(*wave) / 2;
                total += energy;
                if (sum->wants_virial && k2 > 0)
                    add_outer_product(sum->totals.virial,
                                      -energy * (2 / k2 + 0.5 / (split->alpha * split->alpha)), k);
                *wave = (Complex){factor * wave->real, -factor * wave->imaginary};
            }
    }
    sum->totals.coulomb += total;
    add_to_diagonal(sum->totals.virial, total);
}

// Returns the potential at the atom in hand, and adds its field in units of the lowest wave number along each
// axis.
static double add_field(const EwaldSum *ewald, double field[3]) {
    double potential = 0;
    const int *limits = ewald->limits;
    const Complex *wave = ewald->waves;
    for (int x = 0; x < limits[0]; x++)
        for (int y = 1 - limits[1]; y < limits[1]; y++) {
            const Complex row = complex_product(phase(ewald, 0, x), phase(ewald, 1, y));
            for (int z = 1 - limits[2]; z < limits[2]; z++, wave++) {
                const Complex term = complex_product(complex_product(row, phase(ewald, 2, z)), *wave);
                potential += term.real;
                field[0] += x * term.imaginary;
                field[1] += y * term.imaginary;
                field[2] += z * term.imaginary;
            }
        }
    return potential;
}

void ewald_sum_add(EwaldSum *ewald, Sum *sum) {
    const Model *model = sum->model;
    const Box reciprocal = box_reciprocal(&sum->box);
    memset(ewald->waves, 0, wave_count(ewald->limits) * sizeof *ewald->waves);
    const IndexList particles = source_particles(sum);
    for (int i = 0; i < particles.count; i++) {
        set_phases(ewald, &reciprocal, sum->positions[index_at(particles, i)]);
        add_charge(ewald, sum->trial ? sum->trial[i] : model->particles[i].charge);
    }
    solve(ewald, sum);
    for (int rank = 0; sum->potentials && rank < model->perturbation.particle_count; rank++) {
        set_phases(ewald, &reciprocal, sum->positions[model->perturbation.particles[rank]]);
        sum->potentials[rank] = add_field(ewald, (double[3]){0});
    }
    for (int i = 0; sum->forces && i < model->spec.particle_count; i++) {
        double field[3] = {0};
        set_phases(ewald, &reciprocal, sum->positions[i]);
        add_field(ewald, field);
        for (int axis = 0; axis < 3; axis++)
            sum->forces[i][axis] +=
                model->particles[i].charge * field[axis] * 2 * PI / sum->box.vectors[axis][axis];
    }
}
