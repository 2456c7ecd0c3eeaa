#!/bin/sh
# Given a folder, this links itself there under the name of each tool that the box has.
# Under such a name, it stands in front of the real tool.
tool=${0##*/}
if [ "$tool" = shim.sh ]; then
    mkdir "$1"
    for tool in node go cargo; do
        command -v "$tool" >/dev/null && ln -s "$0" "$1/$tool"
    done
    exit 0
fi

shim=$(readlink "$0")
hooks=${shim%/*}
real=$(
    IFS=:
    for folder in $PATH; do
        [ -f "$folder/$tool" ] && [ -x "$folder/$tool" ] && ! [ "$folder/$tool" -ef "$0" ] &&
            echo "$folder/$tool" && break
    done
)

case "$tool $* " in
node*)
    case $NODE_OPTIONS in
    *"$hooks"*) ;;
    *) export NODE_OPTIONS="$NODE_OPTIONS --require \"$hooks/startup.cjs\"" ;;
    esac
    ;;
*" test "* | *" t "*)
    # A link to Python lies beside the hooks, since the command may have changed PATH.
    [ -n "$OWNBENCH_TEST_EVENTS" ] && exec "${hooks%/*}/python" -I -S "$hooks/wrap.py" "$tool" "$real" "$@"
    ;;
esac
exec "$real" "$@"
