#!/bin/sh
# usage: bad_input.sh TIRCSE CPU_SECONDS KILOBYTES
# Empty, binary, cut, damaged and huge files must each give a result, or exit 2 with a short message
# that names the file and no output, within the limits. With VERBOSE=1 it shows each message.
set -u
export LC_ALL=C
tircse=$1 seconds=$2 kilobytes=$3
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
input=$work/input.py output=$work/output.py

# expect 0|2|any DESCRIPTION < TEXT
expect() {
    cat >"$input"
    rm -f "$output"
    # shellcheck disable=SC3045
    (ulimit -t "$seconds" && ulimit -v "$kilobytes" && exec "$tircse" opt "$input" -o "$output") \
        2>"$work/messages"
    status=$?
    case $1:$status in
    0:0 | any:0) test -f "$output" ;;
    2:2 | any:2)
        grep -qF "$input" "$work/messages" && ! grep -q 'out of memory' "$work/messages" &&
            test ! -e "$output" && test "$(wc -c <"$work/messages")" -lt 2000
        ;;
    *) false ;;
    esac || echo "FAILED: $2 gives exit $status: $(head -c 300 "$work/messages")" >>"$work/failures"
    test -z "${VERBOSE:-}" || echo "$2: exit $status $(head -n 1 "$work/messages")"
}

repeat() {
    awk -v count="$1" -v text="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

# numbered COUNT FORMAT: the format gets n, n, then n - 1.
numbered() {
    awk -v count="$1" -v text="$2" 'BEGIN { for (n = 1; n <= count; n++) printf text, n, n, n - 1 }'
}

heading() {
    printf '@T.prim_func(s_tir=True)\n'
    printf 'def main(A: T.Buffer((64,), "int32"), a: T.int32, b: T.int32):\n'
}

# stored COUNT BEFORE MIDDLE AFTER: a store of the middle, with the others repeated around it.
stored() {
    heading
    printf '    A[0] = '
    repeat "$1" "$2"
    printf '%s' "$3"
    repeat "$1" "$4"
    echo
}

sample() {
    heading
    cat <<'END'
    T.func_attr({"tirx.noalias": True})  # a comment
    for i, j in T.grid(8, 8):
        t: T.let[T.int32] = (i * 8 + j) // T.max(a, 1)
        if 0 <= t and t < 64:
            A[i * 8 + j] = T.Cast("int32", T.float32(1.5e0) * A[t]) + a * b
END
}

expect any 'an empty file' </dev/null
repeat 1000000 '\n' | expect any 'blank lines'
head -c 100000 /dev/zero | expect 2 'NULs'
head -c 1000000 "$tircse" | expect 2 'an executable'
{ heading && printf '    A[0] = \377\376\n'; } | expect 2 'bad UTF-8'
printf '\377\376a' | expect 2 'half a character of UTF-16'
printf '@T.prim_func\ndef f(W: T.00Buffer((1,))):\n    pass\n' | expect 2 'a number for a member'
printf '@T.prim_func\ndef f(): T.evaluate(0)\n    :\n' | expect 2 'an indent after a one-line suite'

sample | expect 0 'the sample'
size=$(sample | wc -c)
for at in $(seq 1 7 "$size"); do
    sample | head -c "$at" | expect any "the sample cut at $at"
    for byte in '\000' '(' '"' '\n'; do
        { sample | head -c "$at" && printf '%b' "$byte" && sample | tail -c +$((at + 2)); } |
            expect any "the sample damaged at $at"
    done
done

stored 1000000 '(' a ')' | expect 2 'a million nested brackets'
stored 1000000 '(' a '' | expect 2 'a million open brackets'
stored 1000000 'A[' a ']' | expect 2 'a million nested loads'
stored 1000000 '-' a '' | expect any 'a million signs'
stored 1000000 'not ' 'a < b' '' | expect any 'a million negations'
stored 200000 'a if a < b else ' b '' | expect any 'a chain of conditionals'
stored 1000000 '' A '.data' | expect 2 'a million attributes'
stored 1000000 '' A '[0]' | expect 2 'a million subscripts'
stored 200000 '2 ** ' 2 '' | expect 2 'a tower of powers'
stored 200000 '' 9 ' * 999999999' | expect 2 'a huge product of literals'
stored 1 '' '1 << 99999999999' '' | expect 2 'a huge shift of a literal'
stored 10000000 9 '' '' | expect 2 'a ten-megabyte integer'
stored 10000000 '' 0. 9 | expect 2 'a ten-megabyte float'
stored 10000000 x '' '' | expect 2 'a ten-megabyte name'
{ heading && printf '    assert a < b, "' && repeat 10000000 x && echo '"'; } |
    expect 0 'a ten-megabyte string'
{ heading && printf '    assert a < b, """' && repeat 10000000 x; } | expect 2 'an endless string'
{ heading && awk 'BEGIN { for (n = 1; n < 2000; n++) printf "%" 4 * n "s%s\n", "", "if a < b:" }'; } |
    expect 2 'two thousand nested suites'

# These are valid and huge. The limit is only there to catch a time that grows with the square.
seconds=$((seconds * 8))
stored 200000 'a * b + ' a '' | expect 0 'a long sum'
stored 200000 '' a ' // b' | expect 0 'a long chain of divisions'
stored 200000 'a < b and ' 'b < 9' '' | expect 0 'a long conjunction'
{ heading && printf '    if a == 0:\n        A[0] = b\n' &&
    numbered 200000 '    elif a == %d:\n        A[0] = b * %d\n'; } | expect 0 'a long elif chain'
{ heading && printf '    t0 = T.bind(a)\n' &&
    numbered 100000 '    t%d = T.bind(%d ^ t%d)\n' && printf '    A[0] = t100000\n'; } |
    expect 0 'a long chain of lets'
{ heading && printf '    t0 = T.bind(a)\n' &&
    awk 'BEGIN { for (n = 0; n < 200; n++) printf "    t%d = T.bind(t%d * t%d + b)\n", n + 1, n, n }' &&
    printf '    A[0] = t200\n'; } | expect 0 'lets that double when substituted'

test ! -e "$work/failures" || { cat "$work/failures" && exit 1; }
