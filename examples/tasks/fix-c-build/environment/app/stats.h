double mean(const int *values, int count);
double deviation(const int *values, int count);
