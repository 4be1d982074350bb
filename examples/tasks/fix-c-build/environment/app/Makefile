CFLAGS = -Wall -Werror

stats: main.o
	$(CC) -lm -o $@ $^

check: stats
	test "$$(./stats 1 2 3 4)" = "2.50 1.12"

.PHONY: check
