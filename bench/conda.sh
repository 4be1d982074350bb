# shellcheck shell=bash
# conda_create FOLDER PACKAGE... installs packages from conda-forge into a fresh folder.
conda_create() {
  local conda folder=$1
  shift
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "installing $* needs micromamba, mamba or conda; none was found" >&2
    exit 2
  }
  rm -rf "$folder"
  mkdir -p "$(dirname "$folder")"
  "$conda" create --yes --quiet --prefix "$(cd "$(dirname "$folder")" && pwd)/${folder##*/}" \
    --override-channels --channel conda-forge "$@"
}
