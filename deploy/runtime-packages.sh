#!/usr/bin/env bash
# runtime-packages.sh PREFIX prints the Debian packages whose libraries an installed Gannet loads.
set -euo pipefail

ldd "$1"/bin/* "$1"/lib/libgannet_*.so | awk '$2 == "=>" && $3 ~ /^(\/usr)?\/lib/ { print $3 }' |
  sort -u | sed -E 's|^(/usr)?/lib|*lib|' | xargs dpkg-query --search | cut -d : -f 1 | sort -u
