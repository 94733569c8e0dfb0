// The public C++ class.
#pragma once

#include <openmm/NonbondedForce.h>
#include <openmm/Vec3.h>

#include <array>
#include <string>

namespace fastnb {

// A NonbondedForce that runs on this plugin's engine. Settings take effect in Contexts that are made or
// reinitialized afterwards; updateParametersInContext also carries the types, the pair table, the
// values of end states and the constants of soft cores.
class FastNonbondedForce final : public OpenMM::NonbondedForce {
public:
    enum MeshMethod : int {
        Auto,    // the fastest that is at least as accurate as stock OpenMM
        BSpline, // OpenMM's own sum
        Prolate, // the prolate spheroidal split, on a coarser mesh
    };

    enum MixingRule : int {
        LorentzBerthelot, // stock OpenMM's
        Geometric,        // of sigma as well as epsilon
        PairTable,        // by the particles' types; their sigma and epsilon are ignored
    };

    // The switches start at getSwitchingDistance().
    enum LJModifier : int {
        NoModifier, // leaves it to getUseSwitchingFunction()
        PotentialShift,
        PotentialSwitch,
        CharmmForceSwitch,
        GromacsForceSwitch,
    };

    enum SoftCoreFunction : int {
        Beutler, // a softened distance
        Gapsys,  // a parabola at short distance
    };

    struct EnergyTerms {
        double coulomb, lennard_jones;
    };

    FastNonbondedForce() = default;
    explicit FastNonbondedForce(const OpenMM::NonbondedForce &force);
    FastNonbondedForce(const FastNonbondedForce &force);
    FastNonbondedForce &operator=(const FastNonbondedForce &) = delete;
    ~FastNonbondedForce() override;

    // Turns a stock force into one of this class at the same address, so that pointers to it stay valid.
    static FastNonbondedForce &convert(OpenMM::NonbondedForce &force);

    MeshMethod getMeshMethod() const;
    void setMeshMethod(MeshMethod method);

    MixingRule getMixingRule() const;
    void setMixingRule(MixingRule rule);

    int getNumTypes() const;
    // Keeps the pairs of the types that remain. New pairs are zero.
    void setNumTypes(int count);
    // Zero until it is set.
    int getParticleType(int particle) const;
    void setParticleType(int particle, int type);
    // Of the energy c12 / r^12 - c6 / r^6 - c4 / r^4. The order of the types does not matter.
    void getTypePairParameters(int type1, int type2, double &c12, double &c6, double &c4) const;
    void setTypePairParameters(int type1, int type2, double c12, double c6, double c4 = 0);

    LJModifier getLJModifier() const;
    void setLJModifier(LJModifier modifier);
    // Zero stands for getCutoffDistance().
    double getLJCutoffDistance() const;
    void setLJCutoffDistance(double distance);

    // Divides all of the Coulomb energy.
    double getRelativeDielectric() const;
    void setRelativeDielectric(double dielectric);
    // Whether the reaction field also acts on excluded pairs and on each particle itself.
    bool getUseFullReactionField() const;
    void setUseFullReactionField(bool use);

    // From 0 to 63, and zero until it is set.
    int getParticleSubset(int particle) const;
    void setParticleSubset(int particle, int subset);

    // A coupling acts on the Lennard-Jones terms of the pairs and exceptions between two subsets, or within
    // one. `scale` names the global parameter lambda, which turns them off at 0 and on at 1, or the other way
    // round if `reversed`. `interpolation` names the one that takes their sigma and epsilon to the end states
    // at 1. Either name may be empty.
    int getNumCouplings() const;
    int addCoupling(int subset1, int subset2, const std::string &scale, const std::string &interpolation = "",
                    bool reversed = false);
    void getCouplingParameters(int index, int &subset1, int &subset2, std::string &scale,
                               std::string &interpolation, bool &reversed) const;
    void setCouplingParameters(int index, int subset1, int subset2, const std::string &scale,
                               const std::string &interpolation = "", bool reversed = false);
    // The energy goes as lambda^a and the softness as (1 - lambda)^b; c is Beutler's power of the distance.
    // A new coupling has Beutler's function with an alpha of 0.5.
    void getSoftCore(int index, SoftCoreFunction &function, double &alpha, double &a, double &b,
                     double &c) const;
    void setSoftCore(int index, SoftCoreFunction function, double alpha, double a = 1, double b = 1,
                     double c = 6);
    // Global parameters that stand in for those numbers; an empty name leaves the number.
    void getSoftCoreGlobals(int index, std::string &alpha, std::string &a, std::string &b,
                            std::string &c) const;
    void setSoftCoreGlobals(int index, const std::string &alpha, const std::string &a, const std::string &b,
                            const std::string &c);
    // -1, the default, stands for getForceGroup().
    int getCouplingForceGroup(int index) const;
    void setCouplingForceGroup(int index, int group);
    // False leaves its pairs out of the force's dispersion correction.
    bool getCouplingUsesDispersionCorrection(int index) const;
    void setCouplingUsesDispersionCorrection(int index, bool use);

    // Until it is set, an end state follows the particle's or the exception's own parameters.
    void getParticleEndState(int particle, double &sigma, double &epsilon) const;
    void setParticleEndState(int particle, double sigma, double epsilon);
    void getExceptionEndState(int exception, double &sigma, double &epsilon) const;
    void setExceptionEndState(int exception, double sigma, double epsilon);

    // As on OpenMM's Custom forces: a State then has the energy's derivative by this global parameter.
    int getNumEnergyParameterDerivatives() const;
    void addEnergyParameterDerivative(const std::string &name);
    const std::string &getEnergyParameterDerivativeName(int index) const;

    // Each of these evaluates the force anew, after bringing the virtual sites up to date.
    EnergyTerms getEnergyTerms(OpenMM::Context &context) const;
    // Minus the energy's derivative by a strain of the box and all positions: for a pair, r times F.
    std::array<OpenMM::Vec3, 3> getVirial(OpenMM::Context &context) const;

protected:
    OpenMM::ForceImpl *createImpl() const override;

private:
    struct Adopt {};
    FastNonbondedForce(Adopt, OpenMM::NonbondedForce &&contents);
};

} // namespace fastnb
