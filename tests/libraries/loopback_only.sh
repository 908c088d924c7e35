#!/bin/sh
# Runs a command in a new network namespace that has loopback alone, or fails without running it.
set -eu
[ "$(id -u)" = 0 ] && as_root= || as_root=--map-root-user
exec unshare --net $as_root sh -euc 'ip link set lo up; exec "$@"' loopback_only "$@"
