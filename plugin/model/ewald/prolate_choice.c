#include "model/ewald/prolate_choice.h"

#include "model/ewald/mesh_error.h"
#include "model/ewald/mesh_size.h"
#include "model/ewald/prolate.h"
#include "model/ewald/stock_choice.h"

#include <string.h>

// Order 4 needs so fine a mesh that it costs more than order 5. A mesh under MIN_SIZE saves no time.
enum { MIN_ORDER = 5, MIN_SIZE = 24, LARGEST_FACTOR = 7, BISECTIONS = 10 };

#define LOOSEST_TOLERANCE 1e-3
#define TIGHTEST_VALIDATED_TOLERANCE 1e-6
#define TIGHTEST_TOLERANCE 1e-10

// A new mesh leaves this much room for a barostat to stretch the box.
#define HEADROOM 1.03

// The time to transform a mesh point, over the time to spread to and gather from one point of a stencil.
#define MESH_POINT_COST 40.0

// Nanometres. A coarser mesh can alias the charge planes of an ionic crystal into long, strong waves.
#define CRYSTAL_SPACING 0.25

// Liquids screen charge, which halves the squared error from the other charges but leaves the self force.
#define SCREENING 0.5

// Of stock's estimated self force. Rounding its mesh up can take a third off that.
#define SELF_FORCE_SHARE 0.55

bool prolate_is_validated(const ModelSpec *spec) {
    return spec->tolerance >= TIGHTEST_VALIDATED_TOLERANCE && spec->tolerance <= LOOSEST_TOLERANCE;
}

// The waves outside the band fall as exp(-bandwidth). This line lies a little above the bandwidth for which
// mesh_error allows the coarsest mesh, at any order, because ordered matter has more charge in those waves.
static double bandwidth_for(double tolerance) {
    return 2.6 - 1.03 * log(tolerance);
}

// What the error on the most highly charged particle may be, in the terms of mesh_error.h.
typedef struct Budget {
    double density; // Z over that particle's squared charge
    double squared_error;
} Budget;

static double squared_error(const Budget *budget, MeshError error) {
    return budget->density * error.pair * error.pair + error.self * error.self;
}

static Budget stock_budget(const ModelSpec *spec, double tolerance) {
    double total = 0, largest = 1;
    for (int i = 0; i < spec->particle_count; i++) {
        const double square = spec->particles[i].charge * spec->particles[i].charge;
        total += square;
        largest = square > largest ? square : largest;
    }
    Budget budget = {.density =
                         SCREENING * total / largest * pow(spec->cutoff, 3) / box_volume(&spec->default_box)};
    const Split gaussian = {.kind = SPLIT_GAUSSIAN, .cutoff = 1, .alpha = stock_alpha(1, tolerance)};
    const MeshError mesh = mesh_error(&gaussian, STOCK_ORDER, stock_spacing(gaussian.alpha, tolerance));
    const double truncation = 2 * exp(-gaussian.alpha * gaussian.alpha); // the force beyond the cutoff
    budget.squared_error =
        squared_error(&budget, (MeshError){hypot(mesh.pair, truncation), SELF_FORCE_SHARE * mesh.self});
    return budget;
}

// In cutoffs. No coarser mesh than the upper bound holds the whole band.
static double coarsest_spacing(const Split *unit_split, int order, const Budget *budget) {
    double coarse = PI / unit_split->bandwidth, fine = coarse / 64;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = sqrt(coarse * fine);
        if (squared_error(budget, mesh_error(unit_split, order, middle)) <= budget->squared_error)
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
    const Budget budget = stock_budget(spec, tolerance);
    const Split unit_split = prolate_split(1, bandwidth_for(tolerance));
    *plan = (MeshPlan){.split = prolate_split(spec->cutoff, unit_split.bandwidth)};
    const double widest =
        fmax(CRYSTAL_SPACING, stock_spacing(stock_alpha(spec->cutoff, tolerance), tolerance));
    double least_cost = INFINITY;
    for (int order = MIN_ORDER; order <= MESH_MAX_ORDER; order++) {
        const double step = fmin(spec->cutoff * coarsest_spacing(&unit_split, order, &budget), widest);
        const double points = box_volume(&spec->default_box) / pow(step, 3);
        const double cost = spec->particle_count * pow(order, 3) + MESH_POINT_COST * points;
        if (order > MIN_ORDER && cost >= least_cost)
            break;
        least_cost = cost;
        plan->order = order;
        *spacing = step;
    }
    bool changed;
    return prolate_refine(&spec->default_box, *spacing, plan, &changed);
}

// A wave's phase advances along the box vector, so its length counts, not the box's width. In a skewed box
// the aliases also have larger wave numbers and so larger forces, which a slightly finer mesh makes up for.
static double points_needed(const Box *box, int axis, int order, double spacing) {
    const Box reciprocal = box_reciprocal(box);
    const double length = box_edge_length(box, axis), skew = length * box_edge_length(&reciprocal, axis);
    return length * pow(skew, 1.0 / order) / spacing;
}

Status prolate_refine(const Box *box, double spacing, MeshPlan *plan, bool *changed) {
    double points[3];
    bool outgrown = false;
    *changed = false;
    for (int axis = 0; axis < 3; axis++) {
        const double needed = points_needed(box, axis, plan->order, spacing);
        outgrown |= !(needed <= plan->size[axis]);
        points[axis] = fmax(fmax(HEADROOM * needed, MIN_SIZE), plan->size[axis]);
    }
    if (!outgrown)
        return STATUS_OK;
    int size[3];
    TRY(mesh_size_round(points, LARGEST_FACTOR, size));
    TRY(mesh_size_check(size));
    memcpy(plan->size, size, sizeof size);
    *changed = true;
    return STATUS_OK;
}
