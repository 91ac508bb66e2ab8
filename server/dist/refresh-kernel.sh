#!/bin/sh
# Rebuilds the installed guest image on the newest cloud kernel that apt knows. Run it as root, after
# `apt-get update`, then restart the service.
set -eu
image=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d "$image/.refresh-XXXXXX")
trap 'rm -rf "$work"' EXIT

python3 "$image/guest_image.py" kernel "$work/kernel"
# shellcheck disable=SC2046 # one word for each module
python3 "$image/guest_image.py" initrd "$work/initrd" --kernel "$work/kernel" \
	--modules $(cat "$image/modules") --programs "init=$image/init" "agent=$image/agent"
mv "$work/kernel/vmlinux" "$work/initrd" "$image"
echo "The guests now run $(cat "$work/kernel/package")."
