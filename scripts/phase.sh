# shellcheck shell=bash
# phase <name> <command>...: runs the command, and prints the time that it took and the processor time of its
# children. The line also goes to the file that FASTNB_PHASE_TIMES names.
phase() {
    local TIMEFORMAT='%0R %0U %0S' record elapsed user system
    record=$(mktemp)
    { time "${@:2}" 2>&3 3>&-; } 3>&2 2> "$record"
    read -r elapsed user system < "$record"
    rm "$record"
    printf '%-50s %5d s, %5d s of processor time\n' "$1" "$elapsed" $((user + system)) |
        tee -a "${FASTNB_PHASE_TIMES:-/dev/null}"
}
