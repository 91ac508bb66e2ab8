#!/bin/sh
set -e
[ "$1" = configure ] || exit 0
systemd-sysusers bulkhead.conf
systemd-tmpfiles --create bulkhead.conf
# An older AppArmor cannot read the profile, and withholds no namespaces.
if [ -e /etc/apparmor.d/abi/4.0 ]; then
	install -m 644 /usr/lib/bulkhead/apparmor /etc/apparmor.d/bulkhead
	if aa-enabled --quiet; then
		apparmor_parser -r /etc/apparmor.d/bulkhead || echo "The AppArmor profile was not loaded." >&2
	fi
fi
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart bulkhead.service
fi
[ -e /etc/bulkhead/bulkhead.yml ] || echo "Next: /usr/share/doc/bulkhead/install.md"
