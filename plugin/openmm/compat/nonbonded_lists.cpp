#include "openmm/compat/nonbonded_lists.h"

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// An explicit instantiation may name a private member. The second argument only picks the overload.
const ParticleRow *rowsOf(const NonbondedForce &force, const ParticleRow *);
const ExceptionRow *rowsOf(const NonbondedForce &force, const ExceptionRow *);

template <class Row, auto list> struct ListAccess {
    friend const Row *rowsOf(const NonbondedForce &force, const Row *) {
        static_assert(sizeof(force.*list)[0] == sizeof(Row));
        return reinterpret_cast<const Row *>((force.*list).data());
    }
};
template struct ListAccess<ParticleRow, &NonbondedForce::particles>;
template struct ListAccess<ExceptionRow, &NonbondedForce::exceptions>;

} // namespace

const ParticleRow *particleRowsOf(const NonbondedForce &force) {
    return rowsOf(force, static_cast<const ParticleRow *>(nullptr));
}

const ExceptionRow *exceptionRowsOf(const NonbondedForce &force) {
    return rowsOf(force, static_cast<const ExceptionRow *>(nullptr));
}

} // namespace fastnb
