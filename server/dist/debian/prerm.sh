#!/bin/sh
# The settings, the key and the data stay, even on a purge.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now bulkhead.service
fi
