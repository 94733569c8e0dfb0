#include "openmm/compat/bonded_sources.h"

using OpenMM::BondedUtilities;

namespace fastnb {
namespace {

// An explicit instantiation may name a private member.
std::vector<std::string> &sourcesOf(BondedUtilities &bonded);

template <auto sources> struct SourceAccess {
    friend std::vector<std::string> &sourcesOf(BondedUtilities &bonded) { return bonded.*sources; }
};
template struct SourceAccess<&BondedUtilities::forceSource>;

} // namespace

void readBoxFromRows(BondedUtilities &bonded, OpenMM::ArrayInterface &rows) {
    const std::string array = bonded.addArgument(rows, "const real4");
    std::string reading;
    int row = 0;
    for (const char *const argument :
         {"periodicBoxSize", "invPeriodicBoxSize", "periodicBoxVecX", "periodicBoxVecY", "periodicBoxVecZ"})
        reading.append(argument).append(" = " + array + "[" + std::to_string(row++) + "];\n");
    for (std::string &source : sourcesOf(bonded))
        source.insert(0, reading);
}

} // namespace fastnb
