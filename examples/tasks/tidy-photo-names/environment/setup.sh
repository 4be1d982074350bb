#!/bin/bash
set -euo pipefail
mkdir -p 'photos/Spring Show' 'photos/Old.JPG'
number=0
for name in 'Foal One.JPG' foal_one.jpg '-Best Of.jpeg' 'Read Me.TXT' '.Cover Shot.JPG' \
  'Spring Show/Jump 2.Final.JPEG' 'Spring Show/Ring.jpg.bak' 'Old.JPG/Barn.Jpg'; do
  echo $((++number)) >"photos/$name"
done
