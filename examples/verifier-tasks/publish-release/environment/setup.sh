set -e
mkdir -p site/releases/1 incoming
echo 'echo release 1' >site/releases/1/start.sh
ln -s releases/1 site/current
echo 'GET /' >site/access.log
echo 'echo release 2' >incoming/start.sh
echo not-a-real-key >incoming/secret.key
