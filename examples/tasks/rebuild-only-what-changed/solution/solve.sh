#!/bin/bash
set -euo pipefail
cd /app

cat >Makefile <<'MAKE'
all: $(patsubst pages/%.txt,out/%.html,$(wildcard pages/*.txt))

out/%.html: pages/%.txt header.html footer.html render.sh | out
	./render.sh $< >$@

out:
	mkdir out
MAKE
