#include "coupling/partition.h"

#include "coupling/piece.h"
#include "coupling/regularity.h"

#include <math.h>

// An iteration takes longer in a larger block, so the smallest that will do is the fastest.
static const int BLOCK_SIZES[] = {64, 128, 192, 256, 320, 384, 512, 640, 768, 1024};
// Threads for each atom of a molecule that is cut: what is good enough, and what is still better than stock.
static const int REDUNDANCIES[] = {4, 24};
enum { LEAST_DEPTH = 6 };

// A velocity along a bond starts at up to 1 nm/ps, and OpenMM's measure of it is about 100 times that.
static const double GREATEST_LEAK = LEAST_TOLERANCE / 100;
// The solver finds its own way to eigenvalues below its estimate.
static const double LEAST_ESTIMATE = 0.005, ESTIMATE_MARGIN = 0.85;

// A range of the atoms in their order. A component is all that constraints join.
typedef struct Range {
    int first, count;
    int constraints; // of whole components
    int depth;       // of a block's halo
} Range;

// Of a tree that spans a component.
typedef struct Branch {
    int parent, size, largest_child, next_place;
} Branch;

typedef struct Planner {
    ConstraintGraph graph;
    Piece piece;
    int *order; // of the atoms with constraints
    Range *components, *blocks;
    int component_count, block_count;
    int troubled_atom; // where the latest plan failed
} Planner;

// Each atom is followed by its branches, the largest last. So a range of a chain has its side chains too.
static void order_component(Planner *planner, const int *found, Branch *tree, Range component) {
    for (int i = component.count - 1; i > 0; i--) {
        Branch *branch = &tree[found[i]], *parent = &tree[branch->parent];
        parent->size += branch->size;
        if (parent->largest_child < 0 || branch->size > tree[parent->largest_child].size)
            parent->largest_child = found[i];
    }
    for (int i = 0; i < component.count; i++) {
        Branch *branch = &tree[found[i]], *parent = &tree[branch->parent];
        int place = component.first;
        if (i > 0 && parent->largest_child == found[i]) {
            place = parent->size - branch->size;
        } else if (i > 0) {
            place = parent->next_place;
            parent->next_place += branch->size;
        }
        planner->order[place] = found[i];
        branch->next_place = place + 1;
        branch->size += place; // from here on, where it ends
    }
}

static Status find_components(Planner *planner, Owner *owner) {
    const ConstraintGraph *graph = &planner->graph;
    IndexSet found = {0};
    Branch *tree = NULL;
    TRY(index_set_initialize(&found, owner, graph->spec.atom_count));
    TRY(OWN_ARRAY(owner, tree, graph->spec.atom_count));
    for (int root = 0; root < graph->spec.atom_count; root++) {
        if (found.contains[root] || graph_degree(graph, root) == 0)
            continue;
        const int first = found.count;
        int ends = 0;
        index_set_add(&found, root);
        tree[root] = (Branch){root, 1, -1, 0};
        for (int next = first; next < found.count; next++)
            for (int k = 0, atom = found.items[next]; k < graph_degree(graph, atom); k++, ends++) {
                const int partner = graph_partner(graph, atom, k);
                if (!found.contains[partner])
                    tree[partner] = (Branch){atom, 1, -1, 0};
                index_set_add(&found, partner);
            }
        const Range component = {first, found.count - first, ends / 2, 1};
        order_component(planner, found.items + first, tree, component);
        planner->components[planner->component_count++] = component;
    }
    return STATUS_OK;
}

static bool gather(Planner *planner, Range block, int size) {
    return piece_gather(&planner->piece, planner->order + block.first, block.count, block.depth, size);
}

// Gives the block as many atoms before `end` as fit with a halo that is wide enough. Says whether any do.
static bool fit_block(Planner *planner, Range *block, int end, int size) {
    for (;; block->depth += 1 + block->depth / 16) {
        int fitting = 0;
        for (int too_many = 1 + (end - block->first < size ? end - block->first : size);
             fitting + 1 < too_many;) {
            block->count = (fitting + too_many) / 2;
            *(gather(planner, *block, size) ? &fitting : &too_many) = block->count;
        }
        block->count = fitting;
        if (fitting == 0)
            return false;
        gather(planner, *block, size);
        if (piece_leak(&planner->piece) <= GREATEST_LEAK)
            return true;
    }
}

static bool cut_component(Planner *planner, Range component, int size, int redundancy) {
    const int end = component.first + component.count;
    Range block = {.first = component.first, .depth = LEAST_DEPTH};
    for (long long threads = size; block.first < end; threads += size) {
        planner->troubled_atom = planner->order[block.first];
        if (threads > (long long)redundancy * component.count || !fit_block(planner, &block, end, size))
            return false;
        planner->blocks[planner->block_count++] = block;
        block.first += block.count;
        block.depth -= block.depth > LEAST_DEPTH ? 2 : 0;
    }
    return true;
}

static bool plan_blocks(Planner *planner, int size, int redundancy) {
    planner->block_count = 0;
    Range *open = NULL; // the latest block, if it has whole components
    for (int i = 0; i < planner->component_count; i++) {
        const Range component = planner->components[i];
        if (component.count > size || component.constraints > size) {
            open = NULL;
            if (!cut_component(planner, component, size, redundancy))
                return false;
        } else if (open && open->count + component.count <= size &&
                   open->constraints + component.constraints <= size) {
            open->count += component.count;
            open->constraints += component.constraints;
        } else {
            open = &planner->blocks[planner->block_count++];
            *open = component;
        }
    }
    return true;
}

// Zero if none will do.
static int choose_block_size(Planner *planner, int largest_block) {
    for (size_t i = 0; i < sizeof REDUNDANCIES / sizeof *REDUNDANCIES; i++)
        for (size_t j = 0; j < sizeof BLOCK_SIZES / sizeof *BLOCK_SIZES; j++)
            if (BLOCK_SIZES[j] <= largest_block && plan_blocks(planner, BLOCK_SIZES[j], REDUNDANCIES[i]))
                return BLOCK_SIZES[j];
    return 0;
}

// Gives how many constraints push it.
static int describe_atom(const Piece *piece, int atom, CoupledThread *thread) {
    const ConstraintGraph *graph = piece->graph;
    int count = 0;
    thread->atom = atom;
    for (int k = 0; k < graph_degree(graph, atom); k++) {
        const int end = graph_end(graph, atom, k), constraint = end / 2;
        const double length = graph->spec.constraints[constraint].length;
        thread->shift_scale = (float)fmax(thread->shift_scale, length);
        thread->velocity_scale =
            (float)fmax(thread->velocity_scale, length * graph_inverse_mass(graph, constraint));
        if (piece->constraints.contains[constraint])
            thread->pushes[count++] = (short)(2 * (piece->constraint_places[constraint] + 1) + end % 2);
    }
    return count;
}

// Gives its number of links.
static int describe_constraint(const Piece *piece, int constraint, CoupledThread *thread) {
    const ConstraintGraph *graph = piece->graph;
    int count = 0;
    for (int side = 0; side < 2; side++) {
        const int atom = graph->spec.constraints[constraint].atoms[side];
        thread->ends[side] = (short)piece->atom_places[atom];
        for (int k = 0; k < graph_degree(graph, atom); k++) {
            const int end = graph_end(graph, atom, k), other = end / 2;
            if (other != constraint && piece->constraints.contains[other])
                thread->links[count++] =
                    (short)((end % 2 == side ? 1 : -1) * (2 * (piece->constraint_places[other] + 1) + side));
        }
    }
    return count;
}

static void raise_to(int *most, int value) {
    *most = value > *most ? value : *most;
}

static void describe_block(Piece *piece, int first_thread, Partition *partition) {
    const Constraint *constraints = piece->graph->spec.constraints;
    CoupledThread *threads = partition->threads + first_thread;
    const double eigenvalue = fmax(LEAST_ESTIMATE, ESTIMATE_MARGIN * piece_least_eigenvalue(piece));
    for (int place = 0; place < partition->block_size; place++)
        threads[place] = (CoupledThread){.atom = -1, .least_eigenvalue = (float)eigenvalue};
    for (int place = 0; place < piece->atoms.count; place++)
        raise_to(&partition->most_degree, describe_atom(piece, piece->atoms.items[place], &threads[place]));
    for (int place = 0; place < piece->constraints.count; place++) {
        const int constraint = piece->constraints.items[place];
        raise_to(&partition->most_links, describe_constraint(piece, constraint, &threads[place]));
        partition->lengths[first_thread + place] = constraints[constraint].length;
        for (int side = 0; side < 2 && place < piece->own_constraints; side++) {
            const int end = threads[place].ends[side];
            const bool is_in_halo = end >= piece->own_atoms;
            partition->atom_threads[constraints[constraint].atoms[side]][is_in_halo] = first_thread + end;
            partition->has_halos |= is_in_halo;
        }
    }
}

static Status describe_blocks(Planner *planner, Partition *partition) {
    const int atom_count = planner->graph.spec.atom_count, size = partition->block_size;
    partition->atom_count = atom_count;
    partition->block_count = planner->block_count;
    TRY(OWN_ARRAY(&partition->owner, partition->threads, (size_t)planner->block_count * (size_t)size));
    TRY(OWN_ARRAY(&partition->owner, partition->lengths, (size_t)planner->block_count * (size_t)size));
    TRY(OWN_ARRAY(&partition->owner, partition->atom_threads, atom_count));
    for (int atom = 0; atom < atom_count; atom++)
        partition->atom_threads[atom][0] = partition->atom_threads[atom][1] = -1;
    for (int block = 0; block < planner->block_count; block++) {
        gather(planner, planner->blocks[block], size);
        describe_block(&planner->piece, block * size, partition);
    }
    return STATUS_OK;
}

static Status divide(const GraphSpec *spec, int largest_block, Owner *scratch, Partition *partition) {
    Planner planner = {0};
    TRY(graph_initialize(&planner.graph, scratch, spec));
    TRY(regularity_check(&planner.graph));
    TRY(piece_initialize(&planner.piece, scratch, &planner.graph, largest_block));
    TRY(OWN_ARRAY(scratch, planner.order, spec->atom_count));
    TRY(OWN_ARRAY(scratch, planner.components, spec->constraint_count));
    TRY(OWN_ARRAY(scratch, planner.blocks, spec->atom_count));
    TRY(find_components(&planner, scratch));
    partition->block_size = choose_block_size(&planner, largest_block);
    if (partition->block_size == 0)
        return status_fail(STATUS_UNSUPPORTED,
                           "the constraints around particle %d affect more atoms than %d threads can hold, "
                           "as in a network, or in a long chain that no harmonic angles keep bent",
                           planner.troubled_atom, largest_block);
    return describe_blocks(&planner, partition);
}

Status partition_find(const GraphSpec *spec, int largest_block, Partition *partition) {
    if (spec->constraint_count == 0)
        return STATUS_OK;
    Owner scratch = {0};
    const Status status = divide(spec, largest_block, &scratch, partition);
    owner_release(&scratch);
    return status;
}
