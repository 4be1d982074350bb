# shellcheck shell=bash
# Installs CPython 3.14 with TextArena and the other peers, once. Sets $target and $python.
target=${CARGO_TARGET_DIR:-target}
peers=${ROUNDPEN_PEERS:-$target/peers}
packages="textarena==0.7.4 chess==1.11.2 numpy==2.6.0 pyeryx==0.11.0 pydantic-monty==1.7.0"
if ! grep -qsx "$packages" "$peers/ready"; then
  . bench/conda.sh
  conda_create "$peers/env" python=3.14 pip bubblewrap
  # shellcheck disable=SC2086
  "$peers/env/bin/python" -m pip install --quiet $packages
  # A peer without its bytecode would start slowly.
  "$peers/env/bin/python" -m compileall -qq "$peers/env/lib/python3.14" || true
  echo "$packages" >"$peers/ready"
fi
python=$peers/env/bin/python
