// Where enable() stands aside, and how much work it spends on the tuned evaluators. benchmarks/takeover.py
// measures the cases near these limits.
#pragma once

namespace fastnb {

// These hold where OpenMM takes the steps; a whole step of ours is faster at any size. Below them, launches
// take most of the time. Stock has more of them with a mesh. Without one it has fewer, until it starts to
// keep a neighbour list, which it does sooner for a Custom force.
constexpr int MIN_PARTICLES_WITH_MESH = 1500;
constexpr int MIN_PARTICLES_WITH_CUSTOM_PAIRS = 2001;
constexpr int MIN_PARTICLES = 3001;
// For a whole step too: OpenCL has no graphs, and each Custom force with a list of its own takes three
// launches.
constexpr int MIN_PARTICLES_WITH_CUSTOM_ALONE_ON_OPENCL = 2001;

// Where there are only interaction groups, stock builds no list and meets all their pairs in one launch.
constexpr double MIN_PAIRS_IN_GROUPS_ALONE = 2e7;

// Recognising a force takes time in proportion to the square of its kinds of particle.
constexpr int MAX_ABSORBED_KINDS = 256;

// Each change of the Lennard-Jones terms rebuilds the merged ones. The general route only sends what changed.
constexpr int MAX_MERGES_AFTER_UPDATES = 8;

} // namespace fastnb
