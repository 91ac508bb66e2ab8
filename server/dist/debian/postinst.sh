#!/bin/sh
set -e
[ "$1" = configure ] || exit 0
systemd-sysusers bulkhead.conf
systemd-tmpfiles --create bulkhead.conf
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart bulkhead.service
fi
[ -e /etc/bulkhead/bulkhead.yml ] || echo "Next: /usr/share/doc/bulkhead/install.md"
