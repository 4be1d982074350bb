all: out out/about.html out/index.html

out/%.html: pages/%.txt
	./render.sh $< >$@

out:
	mkdir out
