#include "model/definition/additions.h"

bool additions_have_c4(const PairAdditions *additions) {
    for (int i = 0; i < additions->type_count * additions->type_count; i++)
        if (additions->table[i].c4 != 0)
            return true;
    return false;
}
