#include "model/systems.h"

#include "base/memory.h"
#include "support/check.h"

enum { LONGEST_CHAIN = 5 };

// The SplitMix64 generator.
double test_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return ldexp((double)((bits ^ (bits >> 31)) >> 11), -53);
}

Box test_box(BoxShape shape, double width) {
    const Box shapes[BOX_SHAPE_COUNT] = {
        [BOX_CUBE] = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        [BOX_BRICK] = {{{1.2, 0, 0}, {0, 1, 0}, {0, 0, 1.5}}},
        [BOX_TRICLINIC] = {{{1, 0, 0}, {0.4, 1.1, 0}, {-0.45, 0.5, 1.25}}},
        [BOX_DODECAHEDRON] = {{{sqrt(2), 0, 0}, {0, sqrt(2), 0}, {sqrt(0.5), sqrt(0.5), 1}}},
        [BOX_OCTAHEDRON] = {{{sqrt(1.5), 0, 0},
                             {sqrt(1.5) / 3, 2 / sqrt(3), 0},
                             {-sqrt(1.5) / 3, 1 / sqrt(3), 1}}},
    };
    Box box = shapes[shape];
    for (int i = 0; i < 9; i++)
        box.vectors[i / 3][i % 3] *= width;
    return box;
}

TestSystem test_system_empty(Method method, Box box, int particle_count, int exception_count) {
    TestSystem system = {0};
    CHECK_OK(ALLOCATE(system.particles, particle_count));
    CHECK_OK(ALLOCATE(system.exceptions, exception_count));
    CHECK_OK(ALLOCATE(system.positions, 3 * (size_t)particle_count));
    system.spec = (ModelSpec){.method = method,
                              .mesh_method = MESH_BSPLINE,
                              .cutoff = 0.9,
                              .solvent_dielectric = 78.3,
                              .tolerance = 5e-4,
                              .use_dispersion_correction = true,
                              .default_box = box,
                              .particle_count = particle_count,
                              .exception_count = exception_count,
                              .particles = system.particles,
                              .exceptions = system.exceptions};
    return system;
}

// A lattice in the brick that the box's diagonal spans, which is a unit cell of any reduced box. Its sites
// are numbered along a winding path, so that consecutive ones are neighbours. Returns the shortest step.
static double place_on_lattice(TestSystem *system, uint64_t *state) {
    const int count = system->spec.particle_count;
    const Box *box = &system->spec.default_box;
    const double even_step = cbrt(box_volume(box) / count);
    int shape[3];
    double steps[3];
    for (int axis = 0; axis < 3; axis++) {
        shape[axis] = (int)ceil(box->vectors[axis][axis] / even_step);
        steps[axis] = box->vectors[axis][axis] / shape[axis];
    }
    const double sites = (double)shape[0] * shape[1] * shape[2];
    for (int i = 0; i < count; i++) {
        int site = (int)(i * sites / count);
        for (int axis = 0; axis < 3; axis++) {
            const int place = site % shape[axis];
            site /= shape[axis];
            const int wound = site % 2 ? shape[axis] - 1 - place : place;
            system->positions[3 * (size_t)i + axis] =
                (wound + 0.5 * (test_random(state) - 0.5)) * steps[axis];
        }
    }
    return fmin(steps[0], fmin(steps[1], steps[2]));
}

static void add_chain(TestSystem *system, int first, int length) {
    for (int i = first; i < first + length; i++)
        for (int j = i + 1; j < first + length; j++) {
            const Parameters *a = &system->particles[i], *b = &system->particles[j];
            const double scale = j - i >= 3 ? 0.5 : 0;
            system->exceptions[system->spec.exception_count++] =
                (Exception){{i, j},
                            {scale * a->charge * b->charge, (a->sigma + b->sigma) / 2,
                             scale * sqrt(a->epsilon * b->epsilon)}};
        }
}

TestSystem test_system_random(Method method, Box box, int particle_count, uint64_t seed) {
    TestSystem system =
        test_system_empty(method, box, particle_count, particle_count * (LONGEST_CHAIN - 1) / 2);
    const double size = fmin(0.75 * place_on_lattice(&system, &seed), 0.35);
    double total = 0;
    for (int i = 0; i < particle_count; i++) {
        Parameters *particle = &system.particles[i];
        particle->charge = 1.6 * (test_random(&seed) - 0.5);
        particle->sigma = size * (0.7 + 0.3 * test_random(&seed));
        particle->epsilon = fmax(2 * test_random(&seed) - 1, 0);
        total += particle->charge;
    }
    for (int i = 0; i < particle_count; i++)
        system.particles[i].charge -= total / particle_count;
    system.spec.exception_count = 0;
    for (int first = 0, length; first < particle_count; first += length) {
        length = (int)fmin(1 + LONGEST_CHAIN * test_random(&seed), particle_count - first);
        add_chain(&system, first, length);
    }
    return system;
}

void test_system_add_table(TestSystem *system, int type_count, bool with_c4, uint64_t seed) {
    CHECK_OK(ALLOCATE(system->types, system->spec.particle_count));
    CHECK_OK(ALLOCATE(system->table, type_count * type_count));
    double size = 0;
    for (int i = 0; i < system->spec.particle_count; i++) {
        system->types[i] = (int)(type_count * test_random(&seed));
        size = fmax(size, system->particles[i].sigma);
    }
    for (int a = 1; a < type_count; a++)
        for (int b = 1; b <= a; b++) {
            const double sigma = size * (0.7 + 0.3 * test_random(&seed)), depth = 4 * test_random(&seed);
            const double c4 = with_c4 ? test_random(&seed) * pow(sigma, 4) : 0;
            system->table[a * type_count + b] = system->table[b * type_count + a] =
                (PairCoefficients){depth * pow(sigma, 12), depth * pow(sigma, 6), c4};
        }
    system->spec.additions.mixing = MIXING_TABLE;
    system->spec.additions.type_count = type_count;
    system->spec.additions.types = system->types;
    system->spec.additions.table = system->table;
}

void test_system_scatter(TestSystem *system, int reach, uint64_t seed) {
    const ModelSpec *spec = &system->spec;
    bool *joins_previous;
    CHECK_OK(ALLOCATE(joins_previous, spec->particle_count));
    for (int i = 0; i < spec->exception_count; i++) {
        const int *atoms = spec->exceptions[i].atoms;
        joins_previous[atoms[0] > atoms[1] ? atoms[0] : atoms[1]] = true;
    }
    double images[3] = {0};
    for (int i = 0; i < spec->particle_count; i++)
        for (int axis = 0; axis < 3; axis++) {
            if (!joins_previous[i])
                images[axis] = floor((2 * reach + 1) * test_random(&seed)) - reach;
            for (int component = 0; component < 3; component++)
                system->positions[3 * (size_t)i + component] +=
                    images[axis] * spec->default_box.vectors[axis][component];
        }
    free(joins_previous);
}

void test_system_free(TestSystem *system) {
    free(system->particles);
    free(system->exceptions);
    free(system->positions);
    free(system->types);
    free(system->table);
    *system = (TestSystem){0};
}

double test_rms_difference(const double *a, const double *b, int count) {
    double sum = 0;
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        const double difference = a[i] - (b ? b[i] : 0);
        sum += difference * difference;
    }
    return sqrt(sum / count);
}
