// Writes the code of all random forces into the file that its argument names.
#include "openmm/custom/custom_model.h"
#include "random_force.h"

#include <fstream>

using namespace fastnb;

int main(int argumentCount, char **arguments) {
    std::ofstream file(argumentCount == 2 ? arguments[1] : "");
    file << "#include \"host_dialect.h\"\n";
    for (int seed = 0; seed < RANDOM_FORCE_COUNT; seed++) {
        const auto force = randomForce(seed);
        const InteractionGroups groups(*force);
        CustomModel model(*force, periodicityOfTables(*force), groups, 1);
        if (isInWrittenOrder(seed))
            model.takeWrittenOrder();
        file << "namespace force" << seed << " {\n" << model.code.source << "}\n";
    }
    file << "const CompiledCode compiledCode[] = {\n";
    for (int seed = 0; seed < RANDOM_FORCE_COUNT; seed++)
        file << "{force" << seed << "::custom_particle, force" << seed << "::custom_pair},\n";
    file << "};\n" << std::flush;
    return file ? 0 : 1;
}
