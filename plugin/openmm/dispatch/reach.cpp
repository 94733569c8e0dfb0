#include "openmm/dispatch/reach.h"

#include <openmm/AndersenThermostat.h>
#include <openmm/CMAPTorsionForce.h>
#include <openmm/CMMotionRemover.h>
#include <openmm/CustomAngleForce.h>
#include <openmm/CustomBondForce.h>
#include <openmm/CustomCompoundBondForce.h>
#include <openmm/CustomTorsionForce.h>
#include <openmm/HarmonicAngleForce.h>
#include <openmm/HarmonicBondForce.h>
#include <openmm/MonteCarloAnisotropicBarostat.h>
#include <openmm/MonteCarloBarostat.h>
#include <openmm/MonteCarloFlexibleBarostat.h>
#include <openmm/MonteCarloMembraneBarostat.h>
#include <openmm/PeriodicTorsionForce.h>
#include <openmm/RBTorsionForce.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <typeinfo>

using namespace OpenMM;

namespace fastnb {
namespace {

// A subclass may compute something else.
template <class... Classes> bool isExactly(const Force &force) {
    return ((typeid(force) == typeid(Classes)) || ...);
}

// Whether a compound bond's expression has a variable such as x1.
bool usesCoordinates(std::string expression) {
    const auto endsWord = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; };
    std::replace_if(expression.begin(), expression.end(), endsWord, ' ');
    std::istringstream words(expression);
    for (std::string word; words >> word;)
        if (word.size() > 1 && word.find_first_of("xyz") == 0 &&
            word.find_first_not_of("0123456789", 1) == std::string::npos)
            return true;
    return false;
}

// Each `read` puts the atoms of one term in `atoms`, and drops its parameters.
struct TermReader {
    std::vector<int> atoms;
    std::vector<double> values;
    double value = 0;
    int number = 0;

    void read(const HarmonicBondForce &force, int i) {
        force.getBondParameters(i, atoms[0], atoms[1], value, value);
    }
    void read(const CustomBondForce &force, int i) { force.getBondParameters(i, atoms[0], atoms[1], values); }
    void read(const CustomCompoundBondForce &force, int i) { force.getBondParameters(i, atoms, values); }
    void read(const HarmonicAngleForce &force, int i) {
        force.getAngleParameters(i, atoms[0], atoms[1], atoms[2], value, value);
    }
    void read(const CustomAngleForce &force, int i) {
        force.getAngleParameters(i, atoms[0], atoms[1], atoms[2], values);
    }
    void read(const PeriodicTorsionForce &force, int i) {
        force.getTorsionParameters(i, atoms[0], atoms[1], atoms[2], atoms[3], number, value, value);
    }
    void read(const RBTorsionForce &force, int i) {
        force.getTorsionParameters(i, atoms[0], atoms[1], atoms[2], atoms[3], value, value, value, value,
                                   value, value);
    }
    void read(const CustomTorsionForce &force, int i) {
        force.getTorsionParameters(i, atoms[0], atoms[1], atoms[2], atoms[3], values);
    }
    void read(const CMAPTorsionForce &force, int i) {
        force.getTorsionParameters(i, number, atoms[0], atoms[1], atoms[2], atoms[3], atoms[4], atoms[5],
                                   atoms[6], atoms[7]);
    }
};

// False if the force is of another class.
template <class Bonded>
bool readTerms(const Force &force, int (Bonded::*countTerms)() const, size_t atomsInTerm,
               const std::vector<int> &molecules, Reach &reach) {
    if (!isExactly<Bonded>(force))
        return false;
    const auto &bonded = static_cast<const Bonded &>(force);
    reach.isPeriodic = bonded.usesPeriodicBoundaryConditions();
    TermReader reader;
    std::vector<int> &atoms = reader.atoms;
    atoms.resize(atomsInTerm);
    const auto isWithFirst = [&](int atom) {
        return size_t(atom) < molecules.size() && molecules[atom] == molecules[atoms[0]];
    };
    for (int i = 0; i < (bonded.*countTerms)(); i++) {
        reader.read(bonded, i);
        if (reach.isPeriodic || !std::all_of(atoms.begin(), atoms.end(), isWithFirst))
            reach.doubtfulAtoms.insert(reach.doubtfulAtoms.end(), atoms.begin(), atoms.end());
    }
    reach.atomsInTerm = atoms.size();
    return true;
}

} // namespace

Reach reachOf(const Force &force, const std::vector<int> &molecules) {
    Reach reach;
    if (isExactly<CMMotionRemover, AndersenThermostat, MonteCarloBarostat, MonteCarloAnisotropicBarostat,
                  MonteCarloMembraneBarostat, MonteCarloFlexibleBarostat>(force))
        return reach;
    const bool isBonded = readTerms(force, &HarmonicBondForce::getNumBonds, 2, molecules, reach) ||
                          readTerms(force, &CustomBondForce::getNumBonds, 2, molecules, reach) ||
                          readTerms(force, &CustomCompoundBondForce::getNumBonds, 0, molecules, reach) ||
                          readTerms(force, &HarmonicAngleForce::getNumAngles, 3, molecules, reach) ||
                          readTerms(force, &CustomAngleForce::getNumAngles, 3, molecules, reach) ||
                          readTerms(force, &PeriodicTorsionForce::getNumTorsions, 4, molecules, reach) ||
                          readTerms(force, &RBTorsionForce::getNumTorsions, 4, molecules, reach) ||
                          readTerms(force, &CustomTorsionForce::getNumTorsions, 4, molecules, reach) ||
                          readTerms(force, &CMAPTorsionForce::getNumTorsions, 8, molecules, reach);
    const auto *const compound = dynamic_cast<const CustomCompoundBondForce *>(&force);
    if (compound != nullptr && usesCoordinates(compound->getEnergyFunction()))
        reach.objection = "its expression uses coordinates, so it may act on whole molecules";
    else if (!isBonded)
        reach.objection = "it may act between molecules, and has no virial";
    return reach;
}

} // namespace fastnb
