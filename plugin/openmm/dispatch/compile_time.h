// Adds up the time that the plugin libraries have spent on their kernels. Each has a clock of its own.
#pragma once

namespace fastnb {

// A clock counts once, however often it is added.
void addCompileClock(double (*seconds)());
double compileSeconds();

} // namespace fastnb
