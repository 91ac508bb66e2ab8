#!/bin/sh
# Usage: manual.sh PROGRAM PREFIX  Prints the manual page, from the program's own help.
set -eu
program=$1

cat <<END
.TH BULKHEAD 1 "" "$("$program" --version)"
.SH NAME
bulkhead \\- review pull requests, with each agent in a microVM of its own
.SH SYNOPSIS
.B bulkhead
.I command
.RI [ options ]
.SH DESCRIPTION
Bulkhead takes webhooks from GitHub, GitLab and Gitea, runs its agents on each change in microVMs
that hold no credential and have no network device, and posts one review.
.SH COMMANDS
END
for command in $("$program" help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
	printf '.SS %s\n.nf\n' "$command"
	"$program" help "$command" | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
	printf '.fi\n'
done
cat <<END
.SH FILES
.TP
.I /etc/bulkhead/bulkhead.yml
The operator's settings, as the systemd unit names them.
.TP
.I .bulkhead.yml
A repository's settings, read from the target branch.
.TP
.I $2/lib/bulkhead
The guest image. The script refresh\\-kernel there rebuilds it on the newest kernel.
.TP
.I $2/share/doc/bulkhead
The full manual, and a commented settings file.
END
