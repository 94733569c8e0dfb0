#include "openmm/expression/host_statements.h"

#include <cmath>

namespace fastnb {

Statements hostStatements(const Graph &graph, const std::string &array) {
    const auto textOf = [&graph, array](NodeId id) -> std::string {
        const Node node = graph[id];
        if (node.op == Op::Input)
            return array + "[" + std::to_string(node.index) + "]";
        if (node.op != Op::Constant)
            return "";
        if (std::isfinite(node.value))
            return literal(node.value);
        return std::isnan(node.value) ? "QUIET_NAN"
               : node.value > 0       ? "BITS_FLOAT(0x7f800000u)"
                                      : "BITS_FLOAT(0xff800000u)";
    };
    return {graph, textOf, {"precise", "PRECISE", "tables", "rounded_product($0, $1)"}};
}

} // namespace fastnb
