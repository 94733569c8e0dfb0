// Spreading and gathering through tiles. A block takes one supercluster, and a thread one of its atoms. The
// threads then share the strays, which use the mesh itself.
#include "nonbonded/mesh/tile.cl"

#if DOUBLE_PRECISION
#define ADD_TO_TILE ATOMIC_ADD_LOCAL_64
#else
#define ADD_TO_TILE ATOMIC_ADD
#endif

FUNCTION void spread_to_tile(LOCAL Term *corner, Tile tile, Stencil stencil, real source) {
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    UNROLL for (int i = 0; i < ORDER; i++) {
        UNROLL for (int j = 0; j < ORDER; j++) {
            const real weight = source * x.weights[i] * y.weights[j];
            LOCAL Term *row = corner + (i * tile.size[1] + j) * tile.size[2];
            UNROLL for (int k = 0; k < ORDER; k++) {
                ADD_TO_TILE(row + k, ROUND_TERM(weight * z.weights[k]));
            }
        }
    }
}

// The gradient of the potential, in mesh coordinates.
FUNCTION real3 gather_from_tile(LOCAL const real *corner, Tile tile, Stencil stencil) {
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    real3 slope = make_real3(0, 0, 0);
    UNROLL for (int i = 0; i < ORDER; i++) {
        real3 plane = make_real3(0, 0, 0);
        UNROLL for (int j = 0; j < ORDER; j++) {
            LOCAL const real *row = corner + (i * tile.size[1] + j) * tile.size[2];
            real value = 0, z_slope = 0;
            UNROLL for (int k = 0; k < ORDER; k++) {
                value += row[k] * z.weights[k];
                z_slope += row[k] * z.slopes[k];
            }
            plane =
                plus(plane, make_real3(value * y.weights[j], value * y.slopes[j], z_slope * y.weights[j]));
        }
        slope =
            plus(slope, make_real3(plane.x * x.slopes[i], plane.y * x.weights[i], plane.z * x.weights[i]));
    }
    return slope;
}

FUNCTION void flush_tile(LOCAL const Term *terms, Tile tile, MeshSize size, GLOBAL SourceSum *sources) {
    NO_UNROLL for (int line = LOCAL_ID; line < tile.area; line += SUPERCLUSTER_SIZE) {
        int index = line_start(size, tile, line);
        _Pragma("unroll 4") for (int x = 0; x < tile.size[0]; x++, index = next_along_x(size, index)) {
            const Term sum = terms[x * tile.area + line];
            if (sum != 0)
                ADD_SOURCE(sources + index, sum);
        }
    }
}

#define GATHER_BATCH 13 // loads in flight, which are a whole line of most tiles

FUNCTION void load_tile(LOCAL real *values, Tile tile, MeshSize size, GLOBAL const real *RESTRICT potential) {
    NO_UNROLL for (int line = LOCAL_ID; line < tile.area; line += SUPERCLUSTER_SIZE) {
        int index = line_start(size, tile, line);
        NO_UNROLL for (int x = 0; x < tile.size[0]; x += GATHER_BATCH) {
            real loaded[GATHER_BATCH];
            UNROLL for (int b = 0; b < GATHER_BATCH; b++, index = next_along_x(size, index)) {
                loaded[b] = x + b < tile.size[0] ? potential[index] : 0;
            }
            UNROLL for (int b = 0; b < GATHER_BATCH; b++) {
                if (x + b < tile.size[0])
                    values[(x + b) * tile.area + line] = loaded[b];
            }
        }
    }
}

// The threads past the supercluster's atoms repeat its last.
FUNCTION Stencil stencil_in(Scene scene, int4 supercluster, int place) {
    return stencil_of(scene, supercluster.z * CLUSTER_SIZE + min(place, supercluster.y - 1));
}

#define TILED_RESIDENT (DOUBLE_PRECISION ? 3 : 8)

SIZED_KERNEL(SUPERCLUSTER_SIZE, TILED_RESIDENT)
void spread(PARAMETERS(SPREAD_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED Term terms[TILE_CAPACITY];
    SHARED Limits limits;
    SHARED Deal deal;
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    const int4 supercluster = superclusters[BLOCK_ID];
    if (state[STATE_NOT_FINITE] | (BLOCK_ID >= (int)state[STATE_SUPERCLUSTERS]))
        return;
    const Stencil own = stencil_in(scene, supercluster, LOCAL_ID);
    start_deal(&deal);
    const Tile tile = place_tile(&limits, size, own, supercluster.y);
    _Pragma("unroll 4") for (int i = LOCAL_ID; i < tile.size[0] * tile.area; i += SUPERCLUSTER_SIZE)
        terms[i] = 0;
    const int hand =
        deal_atoms(&deal, LOCAL_ID < supercluster.y && own.source != 0, corner_in_tile(tile, own));
    if (hand < SUPERCLUSTER_SIZE) {
        const Stencil stencil = stencil_in(scene, supercluster, hand);
        spread_to_tile(terms + corner_in_tile(tile, stencil), tile, stencil, stencil.source * scale);
    }
    SYNC_BLOCK();
    flush_tile(terms, tile, size, sources);
    NO_UNROLL for (int i = LOCAL_ID; i < deal.stray_count * STENCIL_LINES; i += SUPERCLUSTER_SIZE)
        spread_line(size, stencil_in(scene, supercluster, deal.strays[i / STENCIL_LINES]), i % STENCIL_LINES,
                    scale, sources);
}

// All that needs no potential is done while the transform still runs.
SIZED_KERNEL(SUPERCLUSTER_SIZE, TILED_RESIDENT)
void gather(PARAMETERS(GATHER_ARGUMENTS)) {
    START_TRAILING_IF(trails);
    SHARED real values[TILE_CAPACITY];
    SHARED Limits limits;
    SHARED Deal deal;
    const Scene scene = {NAMES(STENCIL_ARGUMENTS)};
    const int4 supercluster = superclusters[BLOCK_ID];
    if (state[STATE_NOT_FINITE] | (BLOCK_ID >= (int)state[STATE_SUPERCLUSTERS])) {
        END_TRAILING();
        return;
    }
    const Stencil own = stencil_in(scene, supercluster, LOCAL_ID);
    start_deal(&deal);
    const Tile tile = place_tile(&limits, size, own, supercluster.y);
    READ_AHEAD_IF(trails);
    load_tile(values, tile, size, potential);
    const int hand =
        deal_atoms(&deal, LOCAL_ID < supercluster.y && own.source != 0, corner_in_tile(tile, own));
    if (hand < SUPERCLUSTER_SIZE) {
        const Stencil stencil = stencil_in(scene, supercluster, hand);
        const real3 slope = gather_from_tile(values + corner_in_tile(tile, stencil), tile, stencil);
        add_mesh_force(scene, stencil, slope, sums);
    }
    NO_UNROLL for (int i = LOCAL_ID; i < deal.stray_count * ORDER; i += SUPERCLUSTER_SIZE) gather_plane(
        scene, stencil_in(scene, supercluster, deal.strays[i / ORDER]), i % ORDER, potential, sums);
    END_TRAILING();
}
