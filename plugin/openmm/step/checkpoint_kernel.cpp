#include "openmm/step/checkpoint_kernel.h"

#include "openmm/compat/host_generator.h"
#include "openmm/compat/stock_generator.h"
#include "openmm/dispatch/branch_seed.h"
#include "openmm/gpu/device_selector.h"
#include "openmm/gpu/gpu_engine.h"

extern "C" {
#include "step/layout.h"
}

#include <algorithm>
#include <random>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

bool isOwnState(const std::vector<uint32_t> &element) {
    return !element.empty() && element[0] == NOISE_TAG;
}

// SplitMix64 (Steele, Lea and Flood, 2014). The standard generators would take a third of a checkpoint's
// time.
struct SplitMix {
    uint64_t operator()() {
        uint64_t bits = count += 0x9e3779b97f4a7c15U;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
        return bits ^ bits >> 31;
    }

    uint64_t count;
};

} // namespace

CheckpointKernel::CheckpointKernel(ContextImpl &context, ReplicaIdentity replica)
    : CommonUpdateStateDataKernel(Name(), context.getPlatform(), gpuPlatformsOf(context)[0].compute),
      owner(context), compute(gpuPlatformsOf(context)[0].compute), replica(replica) {}

// OpenMM can only download a whole array.
CheckpointKernel::Words CheckpointKernel::startOf(OpenMM::ArrayInterface &array) const {
    const DeviceLink &link = GpuEngine::of(owner)->link(0);
    const DeviceBuffer buffer = link.borrow(array, {DEVICE_INT32, 4});
    Words words(4);
    check(
        device_copy_from(&buffer, words.data(), {link.stream(), buffer.type, 0, 1, false, nullptr, nullptr}));
    return words;
}

CheckpointKernel::Words CheckpointKernel::firstElement() const {
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    return StockGenerator::statesIn(utilities).isInitialized() ? startOf(utilities.getRandom()) : Words();
}

void CheckpointKernel::seedStockGenerator(const Words &source) {
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    OpenMM::ComputeArray &states = StockGenerator::statesIn(utilities);
    std::seed_seq seeds(source.begin(), source.end());
    newStates.resize(2 * states.getSize());
    std::generate(newStates.begin(), newStates.end(), SplitMix{std::mt19937_64(seeds)()});
    states.upload(static_cast<const void *>(newStates.data()));
    StockGenerator::placeIn(utilities) = int(utilities.getRandom().getSize());
}

// Our generator starts from OpenMM's next numbers when it finds no state of its own.
void CheckpointKernel::branchOff(Words source) {
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    const Words states = startOf(StockGenerator::statesIn(utilities));
    source.insert(source.end(), states.begin(), states.end());
    source.insert(source.end(), {uint32_t(StockGenerator::placeIn(utilities)), uint32_t(replica.index),
                                 replica.seed != 0 ? uint32_t(replica.seed) : std::random_device()()});
    seedStockGenerator(source);
    utilities.getRandom().uploadSubArray(Words(4).data(), 0, 1);
}

// While ours draws, OpenMM's generator stands still. Whoever resumes on that must not find it where it was
// in the run's other checkpoints.
void CheckpointKernel::createCheckpoint(ContextImpl &context, std::ostream &stream) {
    const DeviceSelector selector(compute);
    if (const Words element = firstElement(); isOwnState(element))
        seedStockGenerator(element);
    compute.getPosCellOffsets()[0].w = replica.count > 0 ? 1 + replica.index : 0;
    CommonUpdateStateDataKernel::createCheckpoint(context, stream);
}

void CheckpointKernel::loadCheckpoint(ContextImpl &context, std::istream &stream) {
    CommonUpdateStateDataKernel::loadCheckpoint(context, stream);
    const DeviceSelector selector(compute);
    const Words element = firstElement();
    const int writer = compute.getPosCellOffsets()[0].w - 1;
    // A checkpoint that names no replica is this one's own if its key is this one's seed.
    const bool isOwnRun =
        writer >= 0 ? writer == replica.index : isOwnState(element) && element[1] == uint32_t(replica.seed);
    const bool branches = replica.count > 0 && !isOwnRun;
    if (branches) // for a barostat, and a CustomIntegrator's global variables
        OpenMM::SimTKOpenMMUtilities::setRandomNumberSeed(branchSeed(hostGeneratorState(), replica));
    if (branches && !element.empty())
        branchOff(element);
    else if (isOwnState(element))
        seedStockGenerator(element);
}

} // namespace fastnb
