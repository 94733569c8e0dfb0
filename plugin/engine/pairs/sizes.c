#include "pairs/sizes.h"

#include "atoms/layout.h"
#include "base/box.h"
#include "pairs/layout.h"

#include <math.h>

enum {
    WORD = 4,          // bytes
    SEARCH_WARPS = 24, // on a compute unit
    HUNGRY_WARPS = 12, // of a kernel that works in doubles or sums a virial
    LEAST_STAGE = 576, // entries; as many have room where a cluster's forces are summed
    MOST_STAGE = 1024,
    LEAST_SEGMENT_CLUSTERS = 128, // the search leaves at most 127 over for the next segment
    MOST_SEGMENT_CLUSTERS = 448,
};

// The atoms of a liquid that one part of a list has within `radius` of a cube, with room to spare. A list
// with more only takes longer.
static double atoms_near(PairWork work, double width, double radius) {
    const double atoms_per_nm3 = 100, spare = 1.5;
    const double volume =
        pow(width, 3) + radius * (6 * width * width + radius * PI * (3 * width + 4 * radius / 3));
    return spare * atoms_per_nm3 * volume / 2 / work.list_parts;
}

static int rounded_between(double wanted, int least, int most) {
    const double step = 32;
    return (int)fmin(fmax(ceil(wanted / step) * step, least), most);
}

static int real_bytes(const KernelConfig *config) {
    return (int)device_type_bytes(config_real(config, 1));
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

// These follow the structs Cluster, Warp and Search of the kernels.
static int cluster_bytes(const KernelConfig *config, PairWork work) {
    const int images = 28 * 4 * real_bytes(config), probe = 2 * CLUSTER_SIZE * 4 * WORD;
    const int small_parts = 64 + config->tuning.lanes;
    return images + probe + CLUSTER_SIZE * ((4 + work.atom_reals) * real_bytes(config) + WORD) + small_parts;
}

static int stage_bytes(const KernelConfig *config, int capacity) {
    const int lanes = config->tuning.lanes, real = real_bytes(config);
    const int relay = 2 * real * (config->tuning.relays_sums ? 3 * lanes : 1);
    return larger((capacity + 2 * lanes + 4) * WORD + relay, 3 * CLUSTER_SIZE * (lanes + 4) * real) +
           (int)sizeof(Segment);
}

static int search_bytes(const KernelConfig *config, int clusters) {
    const int lanes = config->tuning.lanes, runs = 4 * lanes, candidates = clusters + 3 * lanes;
    const int filter = 128, counters = 4 * 16, walk = 14;
    return clusters * CLUSTER_SIZE / 2 + (runs + candidates + filter + counters + walk) * WORD;
}

static int warps_of(KernelSize size) {
    return size.resident_blocks * size.block_warps;
}

static KernelSize kernel_size(const KernelConfig *config, int warp_bytes, int resident_warps) {
    const size_t most_bytes = device_info(config->context)->local_bytes;
    int block_warps = config->tuning.block_warps;
    while (block_warps > 1 && (size_t)block_warps * (size_t)warp_bytes >= most_bytes)
        block_warps--;
    const size_t block_bytes = (size_t)block_warps * (size_t)warp_bytes;
    return (KernelSize){block_warps, config_fitting_blocks(config, resident_warps / block_warps, block_bytes),
                        warp_bytes};
}

PairSizes pair_sizes_choose(const KernelConfig *config, PairWork work) {
    const Tuning *tuning = &config->tuning;
    const bool is_double = config->precision == PRECISION_DOUBLE;
    // A cluster's atoms fill a cube of 0.25 nm, and the bounds of two clusters one of 0.75 nm.
    const double staged = atoms_near(work, 0.25, work.cutoff) + 2 * tuning->lanes;
    const double candidates = atoms_near(work, 0.75, work.list_radius) / CLUSTER_SIZE;
    PairSizes sizes = {.stage_capacity = rounded_between(staged, LEAST_STAGE, MOST_STAGE),
                       .segment_clusters =
                           rounded_between(candidates, LEAST_SEGMENT_CLUSTERS, MOST_SEGMENT_CLUSTERS)};

    const int cluster = cluster_bytes(config, work), stage = stage_bytes(config, sizes.stage_capacity);
    const int search = search_bytes(config, sizes.segment_clusters);
    const int usual_warps = work.is_generated ? tuning->generated_warps : tuning->resident_warps;
    const int warps = work.is_analysis ? HUNGRY_WARPS : usual_warps;
    const KernelSize alone = kernel_size(config, cluster + stage, warps);
    const KernelSize merged = kernel_size(config, cluster + larger(stage, search), warps);
    // Saving a launch is not worth fewer warps.
    sizes.merges_search = tuning->merges_search && !work.is_analysis && warps_of(merged) == warps_of(alone);
    sizes.pairs = sizes.merges_search ? merged : alone;
    sizes.search =
        kernel_size(config, cluster + search, is_double || work.is_analysis ? HUNGRY_WARPS : SEARCH_WARPS);
    return sizes;
}

void pair_sizes_define(const PairSizes *sizes, ProgramText *text) {
    define_int(text, "PAIR_BLOCK_WARPS", sizes->pairs.block_warps);
    define_int(text, "PAIR_RESIDENT", sizes->pairs.resident_blocks);
    define_int(text, "PAIR_WARP_BYTES", sizes->pairs.warp_bytes);
    define_int(text, "SEARCH_BLOCK_WARPS", sizes->search.block_warps);
    define_int(text, "SEARCH_RESIDENT", sizes->search.resident_blocks);
    define_int(text, "SEARCH_WARP_BYTES", sizes->search.warp_bytes);
    define_int(text, "STAGE_CAPACITY", sizes->stage_capacity);
    define_int(text, "SEGMENT_CLUSTERS", sizes->segment_clusters);
    define_int(text, "MERGES_SEARCH", sizes->merges_search);
}
