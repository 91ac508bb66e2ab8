#!/bin/sh
# The settings, the key and the data stay, even on a purge.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now bulkhead.service
fi
if [ "$1" = remove ] && [ -e /etc/apparmor.d/bulkhead ]; then
	apparmor_parser -R /etc/apparmor.d/bulkhead 2>/dev/null || true
	rm /etc/apparmor.d/bulkhead
fi
