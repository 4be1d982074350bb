# shellcheck shell=bash
# Installs Harbor in $work, and sets $harbor to the folder of its programs.
export HARBOR_TELEMETRY=0
harbor=$work/harbor/bin
if [ ! -x "$harbor/harbor" ]; then
  . bench/conda.sh
  conda_create "$work/harbor" python=3.12 pip
  "$harbor/python" -m pip install --quiet harbor==0.26.0 podman-compose==1.6.0
fi
