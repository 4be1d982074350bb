#!/bin/sh
cat header.html
sed 's|.*|<p>&</p>|' "$1"
cat footer.html
