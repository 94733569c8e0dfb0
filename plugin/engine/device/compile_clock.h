// The wall time for which some thread of this process has waited for programs to be compiled or loaded.
#pragma once

void compile_clock_start(void);
void compile_clock_stop(void);
double compile_clock_seconds(void);
