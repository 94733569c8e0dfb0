// Compares expressions with patterns, operation by operation. A match proves that they compute the same,
// whatever their names, their definitions, their spelling of constants and their order of two operands are.
#pragma once

#include <lepton/ExpressionTreeNode.h>

#include <map>
#include <string>
#include <variant>

namespace fastnb {

// Each variable and each function of a pattern is a role. It stands for a name, or for a part without
// variables, and for the same one wherever it appears. A role that ends in 1 or 2 stands for a name that ends
// alike, and both are known without that digit.
class Roles {
public:
    using Meaning = std::variant<double, std::string>;

    // If the expression matches, this learns the pattern's roles.
    bool match(const Lepton::ExpressionTreeNode &pattern, const Lepton::ExpressionTreeNode &expression);

    // False if the role has another meaning already.
    bool assign(const std::string &role, const Meaning &meaning) {
        return meanings.emplace(role, meaning).first->second == meaning;
    }
    bool has(const std::string &role) const { return meanings.count(role) > 0; }
    const Meaning &operator[](const std::string &role) const { return meanings.at(role); }

private:
    bool matchVariable(std::string role, const Lepton::ExpressionTreeNode &expression);
    bool matchChildren(const Lepton::ExpressionTreeNode &pattern,
                       const Lepton::ExpressionTreeNode &expression, bool isSwapped);

    std::map<std::string, Meaning> meanings;
};

} // namespace fastnb
