#!/bin/sh
# The image's `mori`. Hosts such as Railway mount a disk that only root can write, so root hands
# it over. Mori itself never runs as root.
set -eu
if [ "$(id -u)" = 0 ]; then
  mkdir -p "$MORI_HOME"
  [ "$(stat -c %u "$MORI_HOME")" = 10001 ] || chown -R 10001:10001 "$MORI_HOME"
  export HOME="$MORI_HOME"
  exec setpriv --reuid 10001 --regid 10001 --clear-groups --no-new-privs /opt/mori/bin/mori "$@"
fi
exec /opt/mori/bin/mori "$@"
