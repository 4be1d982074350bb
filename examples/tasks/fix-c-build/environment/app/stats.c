#include <math.h>

#include "stats.h"

double mean(const int *values, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum / count;
}

double deviation(const int *values, int count) {
    double centre = mean(values, count), sum = 0;
    for (int i = 0; i < count; i++) sum += (values[i] - centre) * (values[i] - centre);
    return sqrt(sum / count);
}
