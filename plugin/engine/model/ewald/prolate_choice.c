#include "model/ewald/prolate_choice.h"

#include "model/ewald/mesh_error.h"
#include "model/ewald/mesh_size.h"
#include "model/ewald/prolate.h"
#include "model/ewald/stock_choice.h"

#include <string.h>

// A mesh under MIN_SIZE saves no time.
enum { MIN_SIZE = 24, LARGEST_FACTOR = 7, BISECTIONS = 10 };

#define LOOSEST_TOLERANCE 1e-3
#define TIGHTEST_VALIDATED_TOLERANCE 1e-6
#define TIGHTEST_TOLERANCE 1e-10

// A new mesh leaves this much room for a barostat to stretch the box, and is kept until the box has shrunk
// by at least as much.
#define HEADROOM 1.03

// The time to transform a mesh point, over the time to spread to and gather from one point of a stencil.
#define MESH_POINT_COST 40.0

// Nanometres. A coarser mesh can alias the charge planes of an ionic crystal into long, strong waves.
#define CRYSTAL_SPACING 0.25

// Of stock's estimated self force. Rounding its mesh up can take a third off that.
#define SELF_FORCE_SHARE 0.55

// The root of mesh_error.h's Z for water, which screens about half of it.
#define LIQUID_FIELD 3.0

// Of stock's worst aliasing of one wave. Stock's truncation at the cutoff comes on top of that.
#define WAVE_SHARE 1.05

// Particles in a cubic nanometre: under those of any salt, and over those of a coarse-grained liquid.
#define SALT_DENSITY 12.0
#define SALT_TIGHTENING 10.0

// A plain B-spline aliases the longest waves less than it needs to, and those in the middle of the band
// several times as much as a blend does. These blends minimise MeshError.pair at spacings of 2.1 to 2.3
// cutoffs over the bandwidth, where each order is used. Below a tolerance of about 1e-8 the plain spline is
// better. Order 4 needs so fine a mesh that it costs more than order 5.
static const struct {
    int order;
    WindowBlend blend;
} WINDOWS[] = {{5, {0.0667, -0.0555, 0.0623}},
               {6, {0.0684, -0.0623, 0.0754}},
               {7, {0.0659, -0.0651, 0.0820}},
               {8, {0.0639, -0.0666, 0.0863}},
               {8, {0, 0, 0}}};

bool prolate_is_validated(const ModelSpec *spec) {
    return spec->tolerance >= TIGHTEST_VALIDATED_TOLERANCE && spec->tolerance <= LOOSEST_TOLERANCE;
}

// The waves outside the band fall as exp(-bandwidth), and the aliasing inside it grows with the bandwidth. On
// this line the worst lattices for the one and for the other have about the same error.
static double bandwidth_for(double tolerance) {
    return 2.6 - 1.03 * log(tolerance);
}

// A box full of unbonded particles may hold an ionic crystal, whose symmetry cancels stock's truncation error
// but not a mesh's aliasing. The charges don't count, since an update could change them.
static bool may_be_salt(const ModelSpec *spec) {
    return spec->exception_count < spec->particle_count / 4 &&
           spec->particle_count > SALT_DENSITY * box_volume(&spec->default_box);
}

// The tolerance that the mesh is made for.
static double aim_of(const ModelSpec *spec, double tolerance) {
    if (!may_be_salt(spec))
        return tolerance;
    return fmin(tolerance, fmax(tolerance, TIGHTEST_VALIDATED_TOLERANCE) / SALT_TIGHTENING);
}

static MeshError stock_error(double tolerance) {
    const double alpha = stock_alpha(1, tolerance);
    const MeshPlan stock = {.split = {.kind = SPLIT_GAUSSIAN, .cutoff = 1, .alpha = alpha},
                            .order = STOCK_ORDER};
    MeshError error = mesh_error(&stock, stock_spacing(alpha, tolerance));
    error.pair = hypot(error.pair, 2 * exp(-alpha * alpha)); // with the force beyond the cutoff
    return error;
}

// Each kind of error has a limit of its own, so the choice holds for any charges. Below the validated
// tolerances stock's self force would take a vast mesh to match, so it need only stay under a liquid's error.
static MeshError stock_budget(double tolerance) {
    const MeshError stock = stock_error(tolerance);
    const double self = SELF_FORCE_SHARE * stock_error(fmax(tolerance, TIGHTEST_VALIDATED_TOLERANCE)).self;
    return (MeshError){stock.pair, fmin(self, LIQUID_FIELD * stock.pair), WAVE_SHARE * stock.wave};
}

// In cutoffs. No coarser mesh than the upper bound holds the whole band.
static double coarsest_spacing(const MeshPlan *unit_plan, const MeshError *budget) {
    double coarse = PI / unit_plan->split.bandwidth, fine = coarse / 64;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = sqrt(coarse * fine);
        const MeshError error = mesh_error(unit_plan, middle);
        if (error.pair <= budget->pair && error.self <= budget->self && error.wave <= budget->wave)
            fine = middle;
        else
            coarse = middle;
    }
    return fine;
}

Status prolate_choose(const ModelSpec *spec, MeshPlan *plan, double *spacing) {
    if (spec->tolerance < TIGHTEST_TOLERANCE)
        return status_fail(STATUS_UNSUPPORTED,
                           "the Prolate mesh method needs an Ewald error tolerance of at least %g, not %g",
                           TIGHTEST_TOLERANCE, spec->tolerance);
    const double tolerance = fmin(spec->tolerance, LOOSEST_TOLERANCE);
    const double aim = aim_of(spec, tolerance);
    const MeshError budget = stock_budget(aim);
    const Split unit_split = prolate_split(1, bandwidth_for(aim));
    *plan = (MeshPlan){.split = prolate_split(spec->cutoff, unit_split.bandwidth)};
    const double widest =
        fmax(CRYSTAL_SPACING, stock_spacing(stock_alpha(spec->cutoff, tolerance), tolerance));
    double least_cost = INFINITY;
    for (size_t i = 0; i < sizeof WINDOWS / sizeof *WINDOWS; i++) {
        const MeshPlan unit_plan = {
            .split = unit_split, .order = WINDOWS[i].order, .blend = WINDOWS[i].blend};
        const double stencil_cost = spec->particle_count * pow(unit_plan.order, 3);
        if (stencil_cost >= least_cost)
            break;
        const double step = fmin(spec->cutoff * coarsest_spacing(&unit_plan, &budget), widest);
        const double cost = stencil_cost + MESH_POINT_COST * box_volume(&spec->default_box) / pow(step, 3);
        if (i > 0 && cost >= least_cost)
            continue;
        least_cost = cost;
        plan->order = unit_plan.order;
        plan->blend = unit_plan.blend;
        *spacing = step;
    }
    bool changed;
    return prolate_follow_box(&spec->default_box, *spacing, plan, &changed);
}

// A wave's phase advances along the box vector, so its length counts, not the box's width. In a skewed box
// the aliases also have larger wave numbers and so larger forces, which a slightly finer mesh makes up for.
static double points_needed(const Box *box, int axis, int order, double spacing) {
    const Box reciprocal = box_reciprocal(box);
    const double length = box_edge_length(box, axis), skew = length * box_edge_length(&reciprocal, axis);
    return length * pow(skew, 1.0 / order) / spacing;
}

static Status size_with_room(const double needed[3], double room, int size[3]) {
    double points[3];
    for (int axis = 0; axis < 3; axis++)
        points[axis] = fmax(room * needed[axis], MIN_SIZE);
    TRY(mesh_size_round(points, LARGEST_FACTOR, size));
    mesh_size_fit_passes(LARGEST_FACTOR, size);
    return STATUS_OK;
}

Status prolate_follow_box(const Box *box, double spacing, MeshPlan *plan, bool *changed) {
    double needed[3];
    int size[3], largest[3];
    *changed = false;
    for (int axis = 0; axis < 3; axis++)
        needed[axis] = points_needed(box, axis, plan->order, spacing);
    TRY(size_with_room(needed, HEADROOM * HEADROOM, largest));
    bool fits = true;
    for (int axis = 0; axis < 3; axis++)
        fits &= needed[axis] <= plan->size[axis] && plan->size[axis] <= largest[axis];
    if (fits)
        return STATUS_OK;
    TRY(size_with_room(needed, HEADROOM, size));
    TRY(mesh_size_check(size));
    memcpy(plan->size, size, sizeof size);
    *changed = true;
    return STATUS_OK;
}
