#!/bin/bash
# timed.sh NAME COMMAND...: runs one stage of the tests, and says how long it took.
name=$1
shift
"$@"
status=$?
echo "== $name: $SECONDS s"
exit $status
