#include <stdio.h>

#include "stats.h"

int main(int argc, char **argv) {
    int count = argc - 1;
    if (count < 1) return 2;
    int values[count];
    for (int i = 0; i < count; i++) values[i] = atoi(argv[i + 1]);
    printf("%.2f %.2f\n", mean(values, count), deviation(values, count));
    return 0;
}
