#include "absorbed_node.h"

#include "openmm/force/absorbed_terms.h"
#include "openmm/force/additions.h"
#include "properties.h"

using OpenMM::SerializationNode;

namespace fastnb {
namespace {

constexpr const char *NODE = "Absorbed";

constexpr std::pair<const char *, bool AbsorbedTerms::*> FLAGS[] = {
    {"pairs", &AbsorbedTerms::hasPairs},
    {"field", &AbsorbedTerms::hasField},
    {"fixesCharges", &AbsorbedTerms::fixesCharges},
    {"fixesChargeProducts", &AbsorbedTerms::fixesChargeProducts}};

// Entries that were added later are the force's own.
std::string spell(const std::vector<Origin> &origins, int count) {
    std::string letters(count, char(Origin::Own));
    std::transform(origins.begin(), origins.end(), letters.begin(),
                   [](Origin origin) { return char(origin); });
    return letters;
}

std::vector<Origin> readOrigins(const SerializationNode &node, const std::string &key, size_t count) {
    const std::string &letters = node.getStringProperty(key);
    const std::string known = {char(Origin::Own), char(Origin::Moved), char(Origin::Summed),
                               char(Origin::Fixed)};
    if (letters.size() != count || letters.find_first_not_of(known) != std::string::npos)
        throw OpenMM::OpenMMException("the absorbed terms need one of the letters \"" + known +
                                      "\" for each of the " + std::to_string(count) + " " + key);
    std::vector<Origin> origins(count);
    std::transform(letters.begin(), letters.end(), origins.begin(),
                   [](char letter) { return Origin(letter); });
    return origins;
}

} // namespace

void writeAbsorbed(const FastNonbondedForce &force, SerializationNode &node) {
    const auto &terms = additionsOf(force).absorbed;
    if (!terms || !terms->hasTerms())
        return;
    SerializationNode &child = node.createChildNode(NODE);
    for (const auto &[key, flag] : FLAGS)
        child.setBoolProperty(key, *terms.*flag);
    child.setIntProperty("group", terms->group).setIntProperty("stericsForces", terms->stericsForces);
    child.setStringProperty("particles", spell(terms->particleOrigins, force.getNumParticles()));
    child.setStringProperty("exceptions", spell(terms->exceptionOrigins, force.getNumExceptions()));
}

void readAbsorbed(const SerializationNode &node, FastNonbondedForce &force) {
    const auto &children = node.getChildren();
    const auto child = std::find_if(children.begin(), children.end(),
                                    [](const SerializationNode &other) { return other.getName() == NODE; });
    if (child == children.end())
        return;
    AbsorbedTerms terms;
    for (const auto &[key, flag] : FLAGS)
        terms.*flag = readInt(*child, key) != 0;
    terms.group = readInt(*child, "group");
    if (terms.group < AbsorbedTerms::NO_GROUP || terms.group > LAST_GROUP)
        throw OpenMM::OpenMMException("the absorbed terms have the force group " +
                                      std::to_string(terms.group));
    terms.stericsForces = readInt(*child, "stericsForces");
    terms.particleOrigins = readOrigins(*child, "particles", force.getNumParticles());
    terms.exceptionOrigins = readOrigins(*child, "exceptions", force.getNumExceptions());
    terms.takeValuesOf(force);
    editAdditions(force).absorbed = std::make_shared<const AbsorbedTerms>(std::move(terms));
}

} // namespace fastnb
