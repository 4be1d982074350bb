#!/bin/bash
set -euo pipefail
cd /app

find photos -type f \( -iname '*.jpg' -o -iname '*.jpeg' \) | while read -r path; do
  name=${path##*/}
  name=${name%.*}
  name=${name,,}
  new=${path%/*}/${name// /_}.jpg
  [ -e "$new" ] || mv "$path" "$new"
done
