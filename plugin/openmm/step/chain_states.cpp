#include "openmm/step/chain_states.h"

#include "openmm/support/error.h"

#include <istream>
#include <ostream>

namespace fastnb {
namespace {

constexpr int MOST_CHAINS = 1 << 24;

template <class Number> void write(std::ostream &stream, Number value) {
    stream.write(reinterpret_cast<const char *>(&value), sizeof value);
}

template <class Number> Number read(std::istream &stream) {
    Number value = 0;
    if (!stream.read(reinterpret_cast<char *>(&value), sizeof value))
        throw Error(FASTNB_INVALID, "the checkpoint ends before its Nose-Hoover chains do");
    return value;
}

} // namespace

void writeCheckpoint(const ChainStates &states, Precision precision, std::ostream &stream) {
    write(stream, int(states.size()));
    for (const auto &[chain, beads] : states) {
        write(stream, chain);
        write(stream, int(beads.size()));
        for (const Bead &bead : beads)
            for (const double value : {bead.position, bead.velocity})
                precision == PRECISION_SINGLE ? write(stream, float(value)) : write(stream, value);
    }
}

ChainStates readCheckpoint(Precision precision, std::istream &stream) {
    const auto next = [&] {
        return precision == PRECISION_SINGLE ? read<float>(stream) : read<double>(stream);
    };
    ChainStates states;
    for (int count = read<int>(stream); count > 0; count--) {
        const int chain = read<int>(stream);
        if (chain < 0 || chain >= MOST_CHAINS)
            throw Error(FASTNB_INVALID, "the checkpoint is not from a Nose-Hoover integrator");
        std::vector<Bead> &beads = states[chain];
        for (int length = read<int>(stream); length > 0; length--)
            beads.push_back({next(), next()});
    }
    return states;
}

void splitIntoLists(const ChainStates &states, BeadLists &positions, BeadLists &velocities) {
    positions = velocities = BeadLists(states.empty() ? 0 : states.rbegin()->first + 1);
    for (const auto &[chain, beads] : states)
        for (const Bead &bead : beads) {
            positions[chain].push_back(bead.position);
            velocities[chain].push_back(bead.velocity);
        }
}

ChainStates joinLists(const BeadLists &positions, const BeadLists &velocities) {
    ChainStates states;
    for (size_t chain = 0; chain < positions.size(); chain++)
        for (size_t bead = 0; bead < positions[chain].size(); bead++)
            states[int(chain)].push_back({positions[chain][bead], velocities.at(chain).at(bead)});
    return states;
}

} // namespace fastnb
