#!/bin/bash
set -e
cd /srv/site
mv ../incoming releases/2
chmod 755 releases/2/start.sh
chmod 600 releases/2/secret.key
ln -sfn releases/2 current
rm -r releases/1
