#!/usr/bin/env bash
# Prove that a bundle installs and works with no network and no compiler. For Linux, with unshare, ip and strace.
#
#     scripts/prove_air_gap.sh all FOLDER [OPTIONS OF `nightcap bundle create`]
#
# `all` is the stages `pack`, `install`, `use` and `tour`, which can be run one by one. FOLDER gets about 3 GB.
# `pack` needs `nightcap` on PATH and the small preset on disk. PYTHON is the Python of the cut-off machine.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
script=$(realpath "$0") stage=$1 work=$(realpath -m "$2")
trace=$work/${stage%-inside}.trace
shift 2

fail() { echo "FAILED: $*" >&2; exit 1; }

# What runs here finds no program at all on PATH, knows nothing of this user, and has its connections traced.
cut_off() {
    strace --follow-forks --seccomp-bpf -qq -A -o "$trace" -e signal=none \
        -e trace=connect,sendto,sendmsg,sendmmsg \
        env -i -C "$work/user" PATH="$work/no-programs" HOME="$work/user" LANG=C.UTF-8 \
        NIGHTCAP_THREADS="${NIGHTCAP_THREADS:-0}" "$@"
}
installed=$work/user/.local/lib/nightcap/bin
run() { echo "\$ nightcap $*" >&2; cut_off "$installed/nightcap" "$@"; }
pick() { "$installed/python" -I -c "import json, sys; it = json.load(sys.stdin); print($1)"; }
attempts() { grep -c AF_INET "$trace" || true; }

seal_off() {
    [ "$(ip -o link | cut -d: -f2)" = " lo" ] || fail "the namespace has an interface besides loopback"
    [ -z "$(ip route show table all)" ] || fail "the namespace has a route"
    ip link set lo up
    # libgomp comes with a compiler. These mounts are seen only inside the namespace.
    for library in $(PATH=$PATH:/sbin ldconfig -p | awk '/libgomp/ {print $NF}'); do
        mount --bind /dev/null "$(realpath "$library")"
    done
    mkdir -p "$work/user" "$work/no-programs"
    : >"$trace"
}

install_inside() {
    rm -rf "$work/user"
    seal_off
    cut_off "$PYTHON" "$work/bundle/install.py"
    [ "$(attempts)" = 0 ] || fail "the installer tried to connect; see $trace"
    echo "PROVED: it installs with no network, compiler or libgomp, and tries no connection."
}

use_inside() {
    rm -rf "$work/user/.local/share/nightcap"
    seal_off
    run add "Seat holds expire after 10 minutes."
    run add "On Windows the box office printer needs driver 4.2, according to Sam at the front desk."
    # A clean note reaches the chat model only if that is asked to explain it.
    cut_off NIGHTCAP_EXPLAIN_ALL=true "$installed/nightcap" sleep --json |
        pick 'it["sleep"]["model"], all(it["sleep"]["counts"].get(n) for n in ("calls", "opinions"))' |
        grep -x 'small True' || fail "the sleep did not ask both the chat model and the judge"
    printer=$(run drafts --json | pick 'max(it[0]["operations"], key=lambda o: "printer" in o["content"])["id"]')
    run deny "$printer" --critique "Say that it is the ticket printer."
    run redraft --json | pick 'it["drafts"][0]["attempt"] > 1' | grep -x True || fail "nothing was redrafted"
    run approve all
    run search --tier long --json -- "how long is a seat reserved?" | pick 'it[0]["content"]' | grep "10 minutes" ||
        fail "the search missed"
    [ "$(attempts)" = 0 ] || fail "a command tried to connect; see $trace"
    echo "PROVED: sleep, review, redraft and search work, and try no connection."
}

tour_inside() {
    seal_off
    run doctor
    cut_off "$installed/python" -I "${script%/*}/../tests/integrations/nightly/tour.py" "$work/user/tour-$$"
    [ "$(attempts)" = 0 ] || fail "a command tried to connect; see $trace"

    # A download must show in the trace, or its silence proves nothing. Nothing listens on this namespace's loopback.
    ! cut_off NIGHTCAP_CACHE="$work/user/empty" HF_ENDPOINT=http://127.0.0.1:7421 "$installed/nightcap" models pull
    [ "$(attempts)" -gt 0 ] || fail "the trace missed a download"
    echo "PROVED: only a download tries to connect."
}

# The stages empty parts of the folder, so it must be one that this script made.
if [ ! -e "$work/.air-gap-proof" ]; then
    [ -z "$(ls -A "$work" 2>/dev/null)" ] || fail "$work is not empty; name a new folder"
    mkdir -p "$work"
    : >"$work/.air-gap-proof"
fi

case $stage in
pack) nightcap bundle create "$work/bundle" --model small "$@" ;;
install | use | tour)
    PYTHON=${PYTHON:-$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')} \
        OUTSIDE=$(readlink /proc/self/ns/mnt) unshare --map-root-user --net --mount "$script" "$stage-inside" "$work"
    ;;
install-inside | use-inside | tour-inside)
    [ "$(readlink /proc/self/ns/mnt)" != "${OUTSIDE:?}" ] || fail "this is no new namespace"
    "${stage/-/_}"
    ;;
all) for each in pack install use tour; do "$script" "$each" "$work" "$@"; done ;;
*) fail "there is no stage $stage" ;;
esac
