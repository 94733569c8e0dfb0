target_sources(fastnb PRIVATE absorbed_node.cpp alchemy_nodes.cpp force_proxy.cpp properties.cpp)
