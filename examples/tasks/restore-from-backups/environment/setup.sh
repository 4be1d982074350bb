#!/bin/bash
set -euo pipefail
mkdir backups data
echo 'Order more straw.' >data/notes.txt
pack() { tar -czf "backups/night-$1.tar.gz" data; }

for night in 8 9 10 11 12 13; do
  printf 'night,balance\n%d,%d\n' $night $((1000 + night * 7)) >data/ledger.csv
  [ $night != 11 ] || rm data/ledger.csv
  pack $night
done
(cd backups && sha256sum night-* >SHA256SUMS)

truncate -s 60 backups/night-13.tar.gz
printf 'night,balance\n12,0\n' >data/ledger.csv
pack 12
rm -r data
