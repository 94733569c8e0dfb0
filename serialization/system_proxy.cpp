// Keeps a System's acceleration mark in its XML, as an attribute that stock OpenMM ignores. OpenMM's own
// proxies write and read everything else.
#include "openmm/compat/version.h"
#include "openmm/force/accelerated_system.h"

#include <openmm/serialization/SerializationNode.h>
#include <openmm/serialization/SerializationProxy.h>

#include <memory>

using OpenMM::SerializationNode;
using OpenMM::SerializationProxy;
using OpenMM::System;

namespace fastnb {
namespace {

constexpr const char *MARK = "fastnbAccelerated";

class SystemProxy : public SerializationProxy {
public:
    explicit SystemProxy(const SerializationProxy &stock)
        : SerializationProxy(stock.getTypeName()), stock(stock) {}

    void serialize(const void *object, SerializationNode &node) const override {
        stock.serialize(object, node);
        if (hasAccelerationMark(*static_cast<const System *>(object)))
            node.setBoolProperty(MARK, true);
    }

    void *deserialize(const SerializationNode &node) const override {
        std::unique_ptr<System> system(static_cast<System *>(stock.deserialize(node)));
        if (node.getBoolProperty(MARK, false))
            setAccelerationMark(*system);
        return system.release();
    }

private:
    const SerializationProxy &stock;
};

__attribute__((constructor)) void registerSystemProxy() {
    if (!isOpenMMVersionSupported())
        return;
    SerializationProxy::registerProxy(typeid(MarkedCustomForce),
                                      &SerializationProxy::getProxy(typeid(OpenMM::CustomNonbondedForce)));
    SerializationProxy::registerProxy(typeid(System),
                                      new SystemProxy(SerializationProxy::getProxy(typeid(System))));
}

} // namespace
} // namespace fastnb
