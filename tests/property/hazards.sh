#!/bin/sh
# usage: hazards.sh TIRCSE FOLDER
# Optimises each program at each level, checks the result against it, and runs the result to see
# that it gives the values that the JSON file beside it expects.
set -u
tircse=$1
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
status=0

# The values of a program that calls an external function depend on that, so it is only checked.
gives_expected_values() {
    grep -q call_extern "$1" || "$tircse" run "$1" --args "$2"
}

for program in "$2"/*.py; do
    runs=${program%.py}.json
    for options in -O0 -O1 -O2 '-O2 --barriers-placed'; do
        # shellcheck disable=SC2086
        if ! { "$tircse" opt $options --verify --args "$runs" "$program" -o "$work/out.py" &&
            gives_expected_values "$work/out.py" "$runs"; } >"$work/log" 2>&1; then
            echo "FAILED: $program at $options"
            cat "$work/log"
            status=1
        fi
    done
done
exit $status
