#include "openmm/convert/symbolic/refusal.h"

#include "openmm/support/error.h"

#include <lepton/Exception.h>
#include <openmm/OpenMMException.h>

namespace fastnb {

std::optional<std::string> refusalOf(const std::function<void()> &attempt) {
    try {
        attempt();
        return std::nullopt;
    } catch (const Refusal &refusal) {
        return refusal.what();
    } catch (const Error &error) {
        return error.cause();
    } catch (const Lepton::Exception &error) {
        return std::string("its expression is invalid: ") + error.what();
    } catch (const OpenMM::OpenMMException &error) {
        return std::string("it could not be verified: ") + error.what();
    }
}

} // namespace fastnb
