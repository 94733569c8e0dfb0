#include "alchemy_nodes.h"

#include "openmm/force/additions.h"
#include "properties.h"

#include <set>

using OpenMM::SerializationNode;

namespace fastnb {
namespace {

constexpr std::array<const char *, 2> SOFT_CORES = {"Beutler", "Gapsys"};

// A child of the force's node, whose length is a property of the latter. `key` is unique among its entries.
struct List {
    const char *node, *count, *entry, *key;
};

constexpr List SUBSETS = {"ParticleSubsets", "particleSubsets", "Particle", "index"},
               COUPLINGS = {"Couplings", "couplings", "Coupling", nullptr},
               PARTICLE_ENDS = {"ParticleEndStates", "particleEndStates", "Particle", "index"},
               EXCEPTION_ENDS = {"ExceptionEndStates", "exceptionEndStates", "Exception", "index"},
               DERIVATIVES = {"Derivatives", "derivatives", "Parameter", "name"};

template <class Items, class Write>
void writeList(SerializationNode &node, const List &list, const Items &items, Write write) {
    node.setIntProperty(list.count, int(items.size()));
    SerializationNode &entries = node.createChildNode(list.node);
    for (const auto &item : items)
        write(item, entries.createChildNode(list.entry));
}

const std::vector<SerializationNode> &readList(const SerializationNode &node, const List &list) {
    const auto &entries = node.getChildNode(list.node).getChildren();
    checkCount(node, list.count, entries.size());
    if (list.key == nullptr)
        return entries;
    std::set<std::string> keys;
    for (const SerializationNode &entry : entries)
        if (const std::string &key = entry.getStringProperty(list.key); !keys.insert(key).second)
            throw OpenMM::OpenMMException(std::string(list.node) + " has the " + list.key + " \"" + key +
                                          "\" twice");
    return entries;
}

// Subset 0 is left out.
std::map<int, int> subsetsByParticle(const Additions &added) {
    std::map<int, int> subsets;
    for (size_t i = 0; i < added.subsets.size(); i++)
        if (added.subsets[i] != 0)
            subsets[int(i)] = added.subsets[i];
    return subsets;
}

void writeSubset(const std::pair<const int, int> &member, SerializationNode &node) {
    node.setIntProperty("index", member.first).setIntProperty("subset", member.second);
}

// By CouplingKnob.
constexpr std::array<const char *, KNOB_COUNT> GLOBAL_KEYS = {"scale",   "interpolation", "alphaGlobal",
                                                              "aGlobal", "bGlobal",       "cGlobal"};

void writeCoupling(const NamedCoupling &coupling, SerializationNode &node) {
    node.setIntProperty("subset1", coupling.subset1).setIntProperty("subset2", coupling.subset2);
    node.setBoolProperty("reversed", coupling.isReversed);
    node.setStringProperty("softCore", SOFT_CORES.at(coupling.function));
    node.setDoubleProperty("alpha", coupling.constants[KNOB_ALPHA]);
    node.setDoubleProperty("a", coupling.constants[KNOB_A]);
    node.setDoubleProperty("b", coupling.constants[KNOB_B]);
    node.setDoubleProperty("c", coupling.constants[KNOB_C]);
    node.setIntProperty("forceGroup", coupling.group);
    node.setBoolProperty("dispersionCorrection", coupling.isCorrected);
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        node.setStringProperty(GLOBAL_KEYS[knob], escaped(coupling.globals[knob]));
}

void readCoupling(const SerializationNode &node, FastNonbondedForce &force) {
    const auto global = [&](CouplingKnob knob) {
        return unescaped(node.getStringProperty(GLOBAL_KEYS[knob]));
    };
    const int index =
        force.addCoupling(readInt(node, "subset1"), readInt(node, "subset2"), global(KNOB_SCALE),
                          global(KNOB_INTERPOLATION), readInt(node, "reversed") != 0);
    const auto function = parseName<FastNonbondedForce::SoftCoreFunction>("soft-core function", SOFT_CORES,
                                                                          node.getStringProperty("softCore"));
    force.setSoftCore(index, function, readDouble(node, "alpha"), readDouble(node, "a"),
                      readDouble(node, "b"), readDouble(node, "c"));
    force.setSoftCoreGlobals(index, global(KNOB_ALPHA), global(KNOB_A), global(KNOB_B), global(KNOB_C));
    force.setCouplingForceGroup(index, readInt(node, "forceGroup"));
    force.setCouplingUsesDispersionCorrection(index, readInt(node, "dispersionCorrection") != 0);
}

void writeEndState(const std::pair<const int, LennardJones> &state, SerializationNode &node) {
    node.setIntProperty("index", state.first);
    node.setDoubleProperty("sig", state.second.sigma).setDoubleProperty("eps", state.second.epsilon);
}

void writeDerivative(const std::string &name, SerializationNode &node) {
    node.setStringProperty("name", escaped(name));
}

} // namespace

bool holdsAlchemy(const SerializationNode &node) {
    return node.hasProperty(COUPLINGS.count);
}

void writeAlchemy(const FastNonbondedForce &force, SerializationNode &node) {
    const Additions &added = additionsOf(force);
    writeList(node, SUBSETS, subsetsByParticle(added), writeSubset);
    writeList(node, COUPLINGS, added.couplings, writeCoupling);
    writeList(node, PARTICLE_ENDS, added.particleEndStates, writeEndState);
    writeList(node, EXCEPTION_ENDS, added.exceptionEndStates, writeEndState);
    writeList(node, DERIVATIVES, added.derivatives, writeDerivative);
}

void readAlchemy(const SerializationNode &node, FastNonbondedForce &force) {
    for (const SerializationNode &entry : readList(node, SUBSETS))
        force.setParticleSubset(readInt(entry, "index"), readInt(entry, "subset"));
    for (const SerializationNode &entry : readList(node, COUPLINGS))
        readCoupling(entry, force);
    for (const SerializationNode &entry : readList(node, PARTICLE_ENDS))
        force.setParticleEndState(readInt(entry, "index"), readDouble(entry, "sig"),
                                  readDouble(entry, "eps"));
    for (const SerializationNode &entry : readList(node, EXCEPTION_ENDS))
        force.setExceptionEndState(readInt(entry, "index"), readDouble(entry, "sig"),
                                   readDouble(entry, "eps"));
    // Left for a Context to check, or a force whose parameter was renamed would be saved but never load.
    for (const SerializationNode &entry : readList(node, DERIVATIVES))
        editAdditions(force).derivatives.push_back(unescaped(entry.getStringProperty("name")));
}

} // namespace fastnb
