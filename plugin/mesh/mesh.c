#include "mesh/mesh.h"

#include "base/memory.h"
#include "mesh/solver.h"

#include <math.h>
#include <stdlib.h>

extern const char mesh_kernel_source[];

enum { SPECTRUM_ENTRIES = 4096, SMALLEST_TILE = 2048 };

struct Mesh {
    const Atoms *atoms;
    MeshPlan plan;
    Solver solver;
    DeviceProgram *program;
    DeviceKernel *spread, *gather, *influence, *spread_probes, *read_potentials;
    DeviceTable axis_factors, spectrum;
    float entries_per_wave_number;
};

static bool is_dispersion(const Mesh *mesh) {
    return mesh->plan.split.kind == SPLIT_DISPERSION;
}

// Room for the stencils of a block that has spread a little, at the density that the survey found.
static int tile_capacity(const Mesh *mesh, const Box *box) {
    const Target *target = mesh->atoms->target;
    const double width = cbrt(BLOCK_SIZE / mesh->atoms->survey.density) + 0.15;
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= width * mesh->plan.size[axis] / box_edge_length(box, axis) + mesh->plan.order;
    const size_t bytes = device_type_bytes(target_real(target, 1));
    int capacity = SMALLEST_TILE;
    while (capacity < volume && 2 * (size_t)capacity * bytes < device_info(target->context)->local_bytes &&
           capacity < 4 * SMALLEST_TILE)
        capacity *= 2;
    return capacity;
}

static Status create_axis_factors(Mesh *mesh) {
    const int *size = mesh->plan.size;
    double(*rows)[4] = NULL;
    TRY(ALLOCATE(rows, size[0] + size[1] + size[2]));
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < size[axis]; i++, count++) {
            const AxisFactor factor = mesh_axis_factor(&mesh->plan, axis, i);
            rows[count][0] = factor.weight;
            rows[count][1] = factor.mean;
            rows[count][2] = factor.square;
            rows[count][3] = i < (size[axis] + 1) / 2 ? i : i - size[axis];
        }
    const Status status =
        target_create_table(mesh->atoms->target, 4, count, (double *)rows, &mesh->axis_factors);
    free(rows);
    return status;
}

Status mesh_create(const Atoms *atoms, const MeshPlan *plan, const Box *box, const FftProvider *fft,
                   DeviceStream *stream, Mesh **mesh) {
    TRY(ALLOCATE(*mesh, 1));
    Mesh *made = *mesh;
    made->atoms = atoms;
    made->plan = *plan;
    const MeshSize size = {plan->size[0], plan->size[1], plan->size[2]};
    TRY(solver_initialize(&made->solver, atoms->target, size, fft, stream));
    TRY(create_axis_factors(made));
    Defines defines;
    defines_start(&defines, atoms->target);
    define_int(&defines, "ORDER", plan->order);
    define_real(&defines, "BLEND_PLAIN", window_plain_share(&plan->blend));
    define_real(&defines, "BLEND_NEXT", plan->blend.next);
    define_real(&defines, "BLEND_MIDDLE", plan->blend.middle);
    define_real(&defines, "BLEND_OUTER", plan->blend.outer);
    define_int(&defines, "DISPERSION", is_dispersion(made));
    define_int(&defines, "TILE_CAPACITY", tile_capacity(made, box));
    const KernelName kernels[] = {{"spread", &made->spread},
                                  {"gather", &made->gather},
                                  {"compute_influence", &made->influence},
                                  {"spread_probes", &made->spread_probes},
                                  {"read_potentials", &made->read_potentials},
                                  {0}};
    return defines_compile(&defines, mesh_kernel_source, kernels, &made->program);
}

void mesh_destroy(Mesh *mesh) {
    if (!mesh)
        return;
    solver_release(&mesh->solver);
    device_table_destroy(&mesh->axis_factors);
    device_table_destroy(&mesh->spectrum);
    device_program_destroy(mesh->program);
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
        target_create_table(mesh->atoms->target, 2, SPECTRUM_ENTRIES, *rows, &mesh->spectrum);
    free(rows);
    mesh->entries_per_wave_number = status == STATUS_OK ? entries_per_wave_number : 0;
    return status;
}

Status mesh_set_box(Mesh *mesh, DeviceStream *stream, const Box *box, Strain strain) {
    TRY(cover_waves(mesh, box));
    const Solver *solver = &mesh->solver;
    const int entries = SPECTRUM_ENTRIES;
    return DEVICE_LAUNCH(mesh->influence, stream, groups_for(solver->influence.size, MESH_GROUP), MESH_GROUP,
                         DEVICE_VALUE(solver->size), DEVICE_VALUE(strain), DEVICE_VALUE(entries),
                         DEVICE_VALUE(mesh->entries_per_wave_number), DEVICE_BUFFER(mesh->atoms->frame),
                         DEVICE_TABLE(mesh->axis_factors), DEVICE_TABLE(mesh->spectrum),
                         DEVICE_BUFFER(solver->influence));
}

// No weight reaches 1/2, so a block can't overflow a tile of 32 bits, nor all atoms the mesh's 64.
static float source_range(const Mesh *mesh) {
    return mesh->atoms->target->precision == PRECISION_DOUBLE ? 0x1p37F : 0x1p32F / BLOCK_SIZE;
}

static float source_scale(const Mesh *mesh) {
    const Atoms *atoms = mesh->atoms;
    return (float)(source_range(mesh) / (is_dispersion(mesh) ? atoms->root_c6_bound : atoms->charge_bound));
}

Status mesh_spread(const Mesh *mesh) {
    const Atoms *atoms = mesh->atoms;
    const float scale = source_scale(mesh);
    return DEVICE_LAUNCH(mesh->spread, mesh->solver.stream, (size_t)atoms_block_bound(atoms), BLOCK_SIZE,
                         DEVICE_VALUE(mesh->solver.size), DEVICE_VALUE(scale), DEVICE_BUFFER(atoms->frame),
                         DEVICE_BUFFER(atoms->state), DEVICE_BUFFER(atoms->blocks),
                         DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->lj),
                         DEVICE_BUFFER(mesh->solver.sources));
}

Status mesh_solve(const Mesh *mesh, bool energy) {
    return solver_run(&mesh->solver, 1 / source_scale(mesh), energy);
}

Status mesh_gather(const Mesh *mesh) {
    const Atoms *atoms = mesh->atoms;
    return DEVICE_LAUNCH(mesh->gather, mesh->solver.stream, (size_t)atoms_block_bound(atoms), BLOCK_SIZE,
                         DEVICE_VALUE(mesh->solver.size), DEVICE_BUFFER(atoms->frame),
                         DEVICE_BUFFER(atoms->state), DEVICE_BUFFER(atoms->blocks),
                         DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->lj),
                         DEVICE_BUFFER(mesh->solver.potential), DEVICE_BUFFER(atoms->sums));
}

const DeviceBuffer *mesh_energies(const Mesh *mesh) {
    return &mesh->solver.energies;
}

Status mesh_solve_probes(const Mesh *mesh, ProbeAtoms probes) {
    const Atoms *atoms = mesh->atoms;
    const float scale = source_range(mesh);
    TRY(DEVICE_LAUNCH(mesh->spread_probes, mesh->solver.stream, probes.atoms->size, BLOCK_SIZE,
                      DEVICE_VALUE(mesh->solver.size), DEVICE_VALUE(scale), DEVICE_VALUE(probes.first),
                      DEVICE_BUFFER(atoms->frame), DEVICE_BUFFER(*probes.atoms), DEVICE_BUFFER(atoms->slots),
                      DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(*probes.values),
                      DEVICE_BUFFER(mesh->solver.sources)));
    return solver_run(&mesh->solver, 1 / scale, false);
}

Status mesh_probe(const Mesh *mesh, ProbeAtoms probes) {
    const Atoms *atoms = mesh->atoms;
    return DEVICE_LAUNCH(
        mesh->read_potentials, mesh->solver.stream, probes.atoms->size, BLOCK_SIZE,
        DEVICE_VALUE(mesh->solver.size), DEVICE_VALUE(probes.first), DEVICE_BUFFER(atoms->frame),
        DEVICE_BUFFER(atoms->state), DEVICE_BUFFER(*probes.atoms), DEVICE_BUFFER(atoms->slots),
        DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(mesh->solver.potential), DEVICE_BUFFER(*probes.values));
}
