#!/bin/sh
# Usage: install-packages.sh PACKAGE...  Installs those of the Debian packages that are missing.
set -eu

if ! command -v dpkg-query >/dev/null; then
	echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
	exit 0
fi

missing=
for package; do
	case $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) in
	installed*) ;;
	*) missing="$missing $package" ;;
	esac
done
[ -n "$missing" ] || exit 0

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

if [ "$(id -u)" = 0 ]; then
	echo "Installing:$missing"
elif command -v sudo >/dev/null; then
	echo "Installing with sudo:$missing"
else
	echo "Packages are missing. As root, run: apt-get install$missing" >&2
	exit 1
fi
as_root apt-get -qq -o DPkg::Lock::Timeout=600 update
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
	--no-install-recommends install $missing >/dev/null
