#!/bin/sh
# Copy this to .git/hooks/pre-push. It reviews each pushed branch against the default one.
while read -r _ commit name _; do
	# An id of zeros deletes the branch.
	case $name:$commit in
	refs/heads/*:*[!0]*) bulkhead review --quiet --head "$commit" </dev/null || exit ;;
	esac
done
