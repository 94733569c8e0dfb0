// FastNonbondedForce in XML: this plugin's settings around a stock NonbondedForce in OpenMM's own format.
#include "alchemy_nodes.h"
#include "openmm/force/additions.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"
#include "properties.h"

#include <openmm/serialization/SerializationNode.h>
#include <openmm/serialization/SerializationProxy.h>

#include <array>
#include <memory>

using OpenMM::NonbondedForce;
using OpenMM::SerializationNode;
using OpenMM::SerializationProxy;

namespace fastnb {
namespace {

// Version 1 has no free-energy settings, and its names are not encoded. It is only read.
constexpr const char *FIRST_VERSION = "1", *VERSION = "2";
constexpr const char *CUSTOM_TERMS = "termsInCustomForce", *REFUSES_FACTORY = "refusesFactory";
constexpr const char *BASE_NODE = "NonbondedForce";
constexpr std::array<const char *, 3> MESH_METHODS = {"Auto", "BSpline", "Prolate"};
constexpr std::array<const char *, 3> MIXING_RULES = {"LorentzBerthelot", "Geometric", "PairTable"};
constexpr std::array<const char *, 5> LJ_MODIFIERS = {"NoModifier", "PotentialShift", "PotentialSwitch",
                                                      "CharmmForceSwitch", "GromacsForceSwitch"};

struct Count {
    const char *name;
    int (NonbondedForce::*get)() const;
};

constexpr Count COUNTS[] = {{"particles", &NonbondedForce::getNumParticles},
                            {"exceptions", &NonbondedForce::getNumExceptions},
                            {"globalParameters", &NonbondedForce::getNumGlobalParameters},
                            {"particleOffsets", &NonbondedForce::getNumParticleParameterOffsets},
                            {"exceptionOffsets", &NonbondedForce::getNumExceptionParameterOffsets}};

void checkNumbers(const SerializationNode &node) { // NOLINT(misc-no-recursion)
    for (const auto &[key, value] : node.getProperties())
        if (key != "name" && key != "parameter")
            checkNumber(node, key);
    for (const SerializationNode &child : node.getChildren())
        checkNumbers(child);
}

// The stock force's names must come back whole too, or they would not match those in the couplings. Offsets
// hold their parameters by index, so they follow.
void recodeNames(NonbondedForce &force, std::string (&recode)(const std::string &)) {
    force.setName(recode(force.getName()));
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        force.setGlobalParameterName(i, recode(force.getGlobalParameterName(i)));
}

void writeSettings(const FastNonbondedForce &force, SerializationNode &node) {
    node.setStringProperty("meshMethod", MESH_METHODS.at(force.getMeshMethod()));
    node.setStringProperty("mixingRule", MIXING_RULES.at(force.getMixingRule()));
    node.setStringProperty("ljModifier", LJ_MODIFIERS.at(force.getLJModifier()));
    node.setDoubleProperty("ljCutoff", force.getLJCutoffDistance());
    node.setDoubleProperty("relativeDielectric", force.getRelativeDielectric());
    node.setBoolProperty("fullReactionField", force.getUseFullReactionField());
    node.setIntProperty("types", force.getNumTypes());
}

void readSettings(const SerializationNode &node, FastNonbondedForce &force) {
    using Fast = FastNonbondedForce;
    force.setMeshMethod(
        parseName<Fast::MeshMethod>("mesh method", MESH_METHODS, node.getStringProperty("meshMethod")));
    force.setMixingRule(
        parseName<Fast::MixingRule>("mixing rule", MIXING_RULES, node.getStringProperty("mixingRule")));
    force.setLJModifier(parseName<Fast::LJModifier>("Lennard-Jones modifier", LJ_MODIFIERS,
                                                    node.getStringProperty("ljModifier")));
    force.setLJCutoffDistance(readDouble(node, "ljCutoff"));
    force.setRelativeDielectric(readDouble(node, "relativeDielectric"));
    force.setUseFullReactionField(readInt(node, "fullReactionField") != 0);
    force.setNumTypes(readInt(node, "types"));
}

// Pairs that are all zero are left out.
void writeTable(const FastNonbondedForce &force, SerializationNode &node) {
    SerializationNode &particles = node.createChildNode("ParticleTypes");
    for (int i = 0; i < force.getNumParticles(); i++)
        particles.createChildNode("Particle").setIntProperty("t", force.getParticleType(i));
    SerializationNode &pairs = node.createChildNode("TypePairs");
    for (int a = 0; a < force.getNumTypes(); a++)
        for (int b = a; b < force.getNumTypes(); b++) {
            double c12 = 0, c6 = 0, c4 = 0;
            force.getTypePairParameters(a, b, c12, c6, c4);
            if (c12 == 0 && c6 == 0 && c4 == 0)
                continue;
            SerializationNode &pair = pairs.createChildNode("Pair");
            pair.setIntProperty("t1", a).setIntProperty("t2", b);
            pair.setDoubleProperty("c12", c12).setDoubleProperty("c6", c6).setDoubleProperty("c4", c4);
        }
    node.setIntProperty("typePairs", int(pairs.getChildren().size()));
}

void readTable(const SerializationNode &node, FastNonbondedForce &force) {
    const auto &particles = node.getChildNode("ParticleTypes").getChildren();
    checkCount(node, "particles", particles.size());
    for (size_t i = 0; i < particles.size(); i++)
        force.setParticleType(int(i), readInt(particles[i], "t"));
    const auto &pairs = node.getChildNode("TypePairs").getChildren();
    checkCount(node, "typePairs", pairs.size());
    for (const SerializationNode &pair : pairs)
        force.setTypePairParameters(readInt(pair, "t1"), readInt(pair, "t2"), readDouble(pair, "c12"),
                                    readDouble(pair, "c6"), readDouble(pair, "c4"));
}

const SerializationProxy &baseProxy() {
    return SerializationProxy::getProxy(typeid(NonbondedForce));
}

void writeBase(const NonbondedForce &force, SerializationNode &node) {
    // A node's properties can't be changed once they are set.
    NonbondedForce copy(force);
    recodeNames(copy, escaped);
    baseProxy().serialize(&copy, node);
}

// Version 0.1 may have written a child `Absorbed`, which has no bearing on the energy.
bool hidesAbsorbedTerms(const SerializationNode &node, const FastNonbondedForce &force) {
    for (const SerializationNode &child : node.getChildren())
        if (child.getName() == "Absorbed" && child.getIntProperty("stericsForces", 0) == 0)
            return findLennardJonesSetting(force) != nullptr;
    return false;
}

std::unique_ptr<NonbondedForce> read(const SerializationNode &node, bool withAlchemy) {
    const SerializationNode &base = node.getChildNode(BASE_NODE);
    checkNumbers(base);
    std::unique_ptr<NonbondedForce> force(static_cast<NonbondedForce *>(baseProxy().deserialize(base)));
    for (const Count &count : COUNTS)
        checkCount(node, count.name, (*force.*count.get)());
    FastNonbondedForce &fast = FastNonbondedForce::convert(*force);
    readSettings(node, fast);
    if (fast.getNumTypes() > 0)
        readTable(node, fast);
    if (withAlchemy) {
        recodeNames(fast, unescaped);
        readAlchemy(node, fast);
    } else if (holdsAlchemy(node)) {
        throw OpenMM::OpenMMException("it states version 1, which has no couplings");
    }
    const auto isSet = [&](const char *key) { return node.hasProperty(key) && readInt(node, key) != 0; };
    Additions &added = editAdditions(fast);
    added.hasTermsInCustomForce = isSet(CUSTOM_TERMS);
    added.refusesFactory = isSet(REFUSES_FACTORY) || hidesAbsorbedTerms(node, fast);
    return force;
}

class ForceProxy : public SerializationProxy {
public:
    ForceProxy() : SerializationProxy("FastNonbondedForce") {}

    void serialize(const void *object, SerializationNode &node) const override {
        const auto &force = *static_cast<const FastNonbondedForce *>(object);
        node.setStringProperty("version", VERSION);
        writeSettings(force, node);
        if (force.getNumTypes() > 0)
            writeTable(force, node);
        writeAlchemy(force, node);
        if (additionsOf(force).hasTermsInCustomForce)
            node.setBoolProperty(CUSTOM_TERMS, true);
        if (additionsOf(force).refusesFactory)
            node.setBoolProperty(REFUSES_FACTORY, true);
        for (const Count &count : COUNTS)
            node.setIntProperty(count.name, (force.*count.get)());
        writeBase(force, node.createChildNode(BASE_NODE));
    }

    void *deserialize(const SerializationNode &node) const override {
        const std::string version = node.getStringProperty("version", "");
        if (version != FIRST_VERSION && version != VERSION)
            throw Error(FASTNB_WRONG_VERSION, "the XML of a FastNonbondedForce has format version \"" +
                                                  version + "\"; this release reads versions " +
                                                  FIRST_VERSION + " and " + VERSION);
        try {
            return read(node, version == VERSION).release();
        } catch (const OpenMM::OpenMMException &error) {
            throw Error(FASTNB_INVALID,
                        std::string("the XML of a FastNonbondedForce is truncated or inconsistent: ") +
                            error.what());
        }
    }
};

__attribute__((constructor)) void registerForceProxy() {
    SerializationProxy::registerProxy(typeid(FastNonbondedForce), new ForceProxy);
}

} // namespace
} // namespace fastnb
