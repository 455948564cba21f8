#!/bin/sh
# Installs those of the named Debian packages that are missing, through sudo unless run as root.
set -eu

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here, so carrying on as if these were installed: $*" >&2
  exit 0
fi

for package; do
  shift
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
    grep -qx installed || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
  sudo=
elif ! sudo=$(command -v sudo); then
  echo "There is no sudo here. As root, run: apt-get install $*" >&2
  exit 1
fi

echo "Installing $*"
$sudo apt-get update --quiet
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
