// Fails if a System no longer keeps its forces in one list that alone owns them.
#include "openmm/compat/system_forces.h"

#include <openmm/HarmonicBondForce.h>

#include "support/check.h"

namespace {

class Counted : public OpenMM::HarmonicBondForce {
public:
    explicit Counted(int &deletions) : deletions(deletions) {}
    ~Counted() override { deletions++; }

private:
    int &deletions;
};

} // namespace

int main() {
    int deletionsOfTaken = 0, deletionsOfPut = 0;
    Counted taken(deletionsOfTaken);
    {
        OpenMM::System system;
        system.addForce(&taken);
        std::vector<OpenMM::Force *> &list = fastnb::forceListOf(system);
        CHECK(list.size() == 1 && list[0] == &taken);
        list = {new Counted(deletionsOfPut), new Counted(deletionsOfPut)};
        CHECK(system.getNumForces() == 2 && &system.getForce(1) == list[1]);
    }
    CHECK(deletionsOfTaken == 0 && deletionsOfPut == 2);
}
