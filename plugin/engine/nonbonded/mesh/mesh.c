#include "nonbonded/mesh/mesh.h"

#include "base/memory.h"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/solver.h"

#include <math.h>
#include <stdlib.h>

extern const KernelFile nonbonded_mesh_probe_atoms_cl, nonbonded_mesh_influence_cl, nonbonded_mesh_tiled_cl,
    nonbonded_mesh_untiled_cl;

enum { SPECTRUM_ENTRIES = 4096, TILE_STEP = 1024, LARGEST_TILE = 8192 };

struct Mesh {
    const Particles *particles;
    const Atoms *atoms;
    MeshPlan plan;
    Solver solver;
    int tile_capacity;
    DeviceProgram *program;
    DeviceKernel *spread, *gather, *influence, *spread_probes, *read_potentials;
    DeviceTable axis_factors, spectrum;
    float entries_per_wave_number;
    Owner owner;
};

static bool is_dispersion(const Mesh *mesh) {
    return mesh->plan.split.kind == SPLIT_DISPERSION;
}

static bool is_untiled(const Mesh *mesh) {
    return atoms_are_few(mesh->atoms);
}

// Room for the stencils of a supercluster whose atoms have moved outwards since the sort, at the density that
// the grid was fitted to. The steps are coarse, since each capacity has a program of its own.
static int tile_capacity(const Mesh *mesh, const Box *box) {
    const KernelConfig *config = mesh->atoms->config;
    const double width = cbrt(SUPERCLUSTER_SIZE / mesh->atoms->fit.density), spread = 0.4;
    const Box reciprocal = box_reciprocal(box);
    double volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        // The grid is cut by the box's diagonal, while atoms may move straight across the mesh's planes.
        const double share = width / box->vectors[axis][axis] + spread * box_edge_length(&reciprocal, axis);
        volume *= share * mesh->plan.size[axis] + mesh->plan.order;
    }
    const size_t bytes = device_type_bytes(config_real(config, 1));
    int capacity = 3 * TILE_STEP;
    while (capacity < volume && capacity < LARGEST_TILE)
        capacity = 2 * capacity < LARGEST_TILE ? 2 * capacity : LARGEST_TILE;
    while (capacity > TILE_STEP && (size_t)capacity * bytes >= device_info(config->context)->local_bytes)
        capacity -= TILE_STEP;
    return capacity;
}

static Status create_axis_factors(Mesh *mesh) {
    const int *size = mesh->plan.size;
    double(*rows)[4] = NULL;
    TRY(ALLOCATE(rows, size[0] + size[1] + size[2]));
    const TransformShape *shape = &mesh->solver.plan.shape;
    const Axis axes[] = {shape->x, shape->y, shape->z};
    size_t count = 0;
    for (int axis = 0; axis < 3; count += (size_t)size[axis++])
        for (int i = 0; i < size[axis]; i++) {
            const AxisFactor factor = mesh_axis_factor(&mesh->plan, axis, i);
            double *row = rows[count + (size_t)axis_place(axes[axis], i)];
            row[0] = factor.weight;
            row[1] = factor.mean;
            row[2] = factor.square;
            row[3] = i < (size[axis] + 1) / 2 ? i : i - size[axis];
        }
    const Status status =
        own_table(&mesh->owner, mesh->atoms->config, 4, count, (double *)rows, &mesh->axis_factors);
    free(rows);
    return status;
}

Status mesh_create(const Particles *particles, const MeshPlan *plan, Mesh **mesh) {
    const Runtime *runtime = particles->runtime;
    TRY(ALLOCATE(*mesh, 1));
    **mesh = (Mesh){.particles = particles, .atoms = &runtime->atoms, .plan = *plan};
    const MeshSize size = {plan->size[0], plan->size[1], plan->size[2]};
    TRY(solver_initialize(&(*mesh)->solver, &(*mesh)->owner, &runtime->config, size, &runtime->setup.fft));
    return create_axis_factors(*mesh);
}

Status mesh_fit_tiles(Mesh *mesh, const Box *box) {
    const MeshPlan *plan = &mesh->plan;
    const int capacity = is_untiled(mesh) ? 0 : tile_capacity(mesh, box);
    if (mesh->program && capacity == mesh->tile_capacity)
        return STATUS_OK;
    ProgramText text;
    TRY(program_start(&text, mesh->atoms->config));
    mesh->tile_capacity = capacity;
    particles_define(mesh->particles, &text);
    define_int(&text, "ORDER", plan->order);
    double window[MESH_MAX_ORDER * MESH_MAX_ORDER];
    window_polynomials(plan->order, &plan->blend, window);
    define_reals(&text, "WINDOW", window, plan->order * plan->order);
    define_int(&text, "DISPERSION", is_dispersion(mesh));
    define_int(&text, "TILE_CAPACITY", capacity);
    program_include(&text, &nonbonded_mesh_probe_atoms_cl);
    program_include(&text, is_untiled(mesh) ? &nonbonded_mesh_untiled_cl : &nonbonded_mesh_tiled_cl);
    const KernelName kernels[] = {{is_untiled(mesh) ? "spread_untiled" : "spread", &mesh->spread},
                                  {is_untiled(mesh) ? "gather_untiled" : "gather", &mesh->gather},
                                  {"compute_influence", &mesh->influence},
                                  {"spread_probes", &mesh->spread_probes},
                                  {"read_potentials", &mesh->read_potentials},
                                  {0}};
    TRY(own_program(&mesh->owner, &text, &nonbonded_mesh_influence_cl, kernels, &mesh->program));
    // These two fill the device, and share it best with the pairs as equals.
    device_kernel_yield(mesh->spread);
    device_kernel_yield(mesh->gather);
    return STATUS_OK;
}

void mesh_destroy(Mesh *mesh) {
    if (!mesh)
        return;
    owner_release(&mesh->owner);
    free(mesh);
}

// Tabulates the split's spectrum again once the box has taken the mesh's waves well out of its range.
static Status cover_waves(Mesh *mesh, const Box *box) {
    const Box reciprocal = box_reciprocal(box);
    double highest = 0;
    for (int axis = 0; axis < 3; axis++)
        highest += PI * mesh->plan.size[axis] * box_edge_length(&reciprocal, axis);
    const double reached = highest * mesh->entries_per_wave_number / SPECTRUM_ENTRIES;
    if (reached > 0.5 && reached < 0.99)
        return STATUS_OK;
    const float entries_per_wave_number = (float)(0.8 * SPECTRUM_ENTRIES / highest);
    double(*rows)[2] = NULL;
    TRY(ALLOCATE(rows, SPECTRUM_ENTRIES));
    for (int i = 0; i < SPECTRUM_ENTRIES; i++) {
        const double wave_number = i / (double)entries_per_wave_number;
        rows[i][0] = split_spectrum(&mesh->plan.split, wave_number);
        rows[i][1] = split_spectrum_slope(&mesh->plan.split, wave_number);
    }
    const Status status =
        own_table(&mesh->owner, mesh->atoms->config, 2, SPECTRUM_ENTRIES, *rows, &mesh->spectrum);
    free(rows);
    mesh->entries_per_wave_number = status == STATUS_OK ? entries_per_wave_number : 0;
    return status;
}

Status mesh_set_box(Mesh *mesh, Chain *now, const Box *box, Strain strain) {
    const Atoms *atoms = mesh->atoms;
    TRY(cover_waves(mesh, box));
    return LAUNCH(now, mesh->influence, blocks_for(mesh->solver.influence.size, MESH_BLOCK), MESH_BLOCK,
                  INFLUENCE_ARGUMENTS);
}

// No weight reaches 1/2, so a supercluster can't overflow a tile of 32 bits, nor all atoms the mesh's 64.
static float source_range(const Mesh *mesh) {
    return mesh->atoms->config->precision == PRECISION_DOUBLE ? 0x1p37F : 0x1p32F / SUPERCLUSTER_SIZE;
}

static float source_scale(const Mesh *mesh, double bound) {
    return (float)(source_range(mesh) / bound);
}

// Without tiles, an atom has this many threads.
static size_t stencil_blocks(const Mesh *mesh, int threads) {
    return is_untiled(mesh)
               ? blocks_for(mesh->particles->payload.sorted.size * (size_t)threads, SUPERCLUSTER_SIZE)
               : (size_t)atoms_supercluster_bound(mesh->atoms);
}

Status mesh_spread(const Mesh *mesh, Chain *chain, double bound) {
    const Atoms *atoms = mesh->atoms;
    const Payload *payload = &mesh->particles->payload;
    const float scale = source_scale(mesh, bound);
    chain->kind = STAGE_SPREAD;
    return LAUNCH(chain, mesh->spread, stencil_blocks(mesh, mesh->plan.order * mesh->plan.order),
                  SUPERCLUSTER_SIZE, SPREAD_ARGUMENTS);
}

Status mesh_solve(const Mesh *mesh, Chain *chain, double bound, bool energy) {
    chain->kind = STAGE_TRANSFORM;
    return solver_run(&mesh->solver, chain, 1 / source_scale(mesh, bound), energy);
}

Status mesh_gather(const Mesh *mesh, Chain *chain) {
    const Atoms *atoms = mesh->atoms;
    const Payload *payload = &mesh->particles->payload;
    chain->kind = STAGE_GATHER;
    return LAUNCH(chain, mesh->gather, stencil_blocks(mesh, mesh->plan.order), SUPERCLUSTER_SIZE,
                  GATHER_ARGUMENTS);
}

const DeviceBuffer *mesh_energies(const Mesh *mesh) {
    return &mesh->solver.energies;
}

Status mesh_solve_probes(const Mesh *mesh, Chain *chain, ProbeAtoms probes) {
    const Atoms *atoms = mesh->atoms;
    const Payload *payload = &mesh->particles->payload;
    const float scale = source_range(mesh);
    TRY(LAUNCH(chain, mesh->spread_probes, probes.atoms->size, SUPERCLUSTER_SIZE, SPREAD_PROBES_ARGUMENTS));
    return solver_run(&mesh->solver, chain, 1 / scale, false);
}

Status mesh_probe(const Mesh *mesh, Chain *chain, ProbeAtoms probes) {
    const Atoms *atoms = mesh->atoms;
    const Payload *payload = &mesh->particles->payload;
    return LAUNCH(chain, mesh->read_potentials, probes.atoms->size, SUPERCLUSTER_SIZE,
                  READ_POTENTIALS_ARGUMENTS);
}
