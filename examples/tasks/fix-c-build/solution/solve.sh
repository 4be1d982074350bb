#!/bin/bash
set -euo pipefail
cd /app

sed -i '1a #include <stdlib.h>' main.c
sed -i 's|return sum / count|return (double)sum / count|' stats.c
sed -i 's|-lm -o $@ $^|-o $@ $^ -lm|; s|^stats: main.o$|& stats.o|' Makefile
make check
