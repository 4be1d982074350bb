#!/bin/sh
echo x >> calls.log
c=$(tr '\n' ' ' | sed 's/.*Current Board://' | cut -c1-75 | tr -cd '0-8' | cut -c1)
echo "<move>[$c]</move>"
