#!/usr/bin/env bash
# options.sh WEFT: choosing cases, and what a mistake is told.
set -eu
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/helpers.sh"

exits 0 weft check --help
says '--filter'

exits 0 weft check cpu --list --filter 'exp/f32,values/log?/f64'
says '^values/exp/f32/'
says '^values/log2/f64/'
never_says 'expm1|log10|f16'

every=$(weft check cpu --full --list | sort)
output=$(uniq -d <<<"$every")
[ -z "$output" ] || fail "cases share a name"
[ "$(for part in 1 2 3; do weft check cpu --full --list --shard $part/3; done | sort)" = "$every" ] ||
    fail "the shards do not add up to the suite"

exits 0 weft check cpu --filter exp/f32,add/f32 --json
says '"passed": true'
says '"exp": "native"'

exits 0 weft check cpu --accuracy --filter exp,sqrt/f32
says '^\| exp +(\| +[0-9.]+ of [0-9]+ ){6}\|$'
never_says sqrt

exits 1 weft check no-such-backend
says 'cannot open no-such-backend'
exits 1 weft check ./no-such-plugin.so
says 'no-such-plugin.so'
exits 2 weft check
exits 2 weft check cpu --filter no-such-case
says 'no case is selected'
for mistake in --shape=2x --shape=0 --shape=99999x99999 --shard=3 --shard=3/2 --graphs=-1 --timeout=0; do
    exits 2 weft check cpu "$mistake"
    says "${mistake%%=*}"
done
