#!/bin/bash
if [ "$(cat /tmp/numbers)" = "$(seq 10)" ]; then echo 1; else echo 0; fi >/logs/verifier/reward.txt
