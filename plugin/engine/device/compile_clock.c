#include "device/compile_clock.h"

#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int waiting_threads;
static double total, last_reading;

static double advance(int more_threads) {
    (void)pthread_mutex_lock(&lock);
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (waiting_threads > 0)
        total += now - last_reading;
    last_reading = now;
    waiting_threads += more_threads;
    const double seconds = total;
    (void)pthread_mutex_unlock(&lock);
    return seconds;
}

void compile_clock_start(void) {
    (void)advance(1);
}

void compile_clock_stop(void) {
    (void)advance(-1);
}

double compile_clock_seconds(void) {
    return advance(0);
}
