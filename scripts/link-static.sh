#!/bin/sh
# A RUSTC_WRAPPER that links `belay` a second time, with the C library inside, as $BELAY_STATIC.
# `cargo rustc` takes no `--workspace`, so it would choose other features and compile each dependency again.
case " $* " in
*" --crate-name belay "*)
    "$@" --emit "link=$BELAY_STATIC" -C target-feature=+crt-static -C "link-arg=$(dirname "$0")/../packaging/static-names.c" || exit
    ;;
esac
exec "$@"
