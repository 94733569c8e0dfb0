target_sources(fastnb PRIVATE alchemy_nodes.cpp force_proxy.cpp properties.cpp system_proxy.cpp)
