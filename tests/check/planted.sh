#!/usr/bin/env bash
# planted.sh WEFT SPOILT_PLUGIN: `weft check` finds each planted fault, and tells declined work from wrong work.
set -euf
# shellcheck source=tests/check/helpers.sh
. "$(dirname "$0")/helpers.sh"
plugin=$2
export WEFT_SPOILT_FAULT

# The command printed last fails with the fault and passes without it.
can_be_rerun() {
    local report=$output command
    command=$(sed -n 's/^  \$ //p' <<<"$output" | tail -n 1)
    exits 1 eval "$command"
    WEFT_SPOILT_FAULT=none exits 0 eval "$command"
    output=$report
}

# catches FAULT FILTER
catches() {
    WEFT_SPOILT_FAULT=$1
    exits 1 weft check "$plugin" --filter "$2" "${@:3}"
    says '^FAILED'
    can_be_rerun
}

catches fourth_axis where,replace,cbrt/f32
says '^wrong +replace where$'
says '^native +cbrt$'
says '--shape 2x2x2x2$'

catches view_offset where/f32,roll
says '^wrong .* where$'
says '--shape 1x1x1x1$'

catches past_the_end layout/add/f32
says 'a write outside the result'
says '^Smallest failing case \(wrong\): layout/add/f32/stored-stored-guarded/3$'
says '--shape 2$'

catches short_reduction sum/f32/*whole*
says '^wrong +sum$'

catches silent_index index_fault
says 'raised no error'

catches cosh_is_exp cosh/f64,sinh/f64
says '^wrong +cosh$'
says '^native +sinh$'
says 'is 2.718[0-9]*, expected 1.543[0-9]* from 1: .* ulp, over the bound of 4'

catches only_when_fused floor/f32,ceil/f32
says 'only when fused'

catches short_batch steps
says '^wrong +joined_formulas row_updates stencil_with_edges$'

catches same_buffer_same_element interleaved_update,row_updates
says '^wrong +interleaved_update row_updates$'

catches stores_in_reductions storing_reduction
says '3 cases, 3 wrong'

catches steps_out_of_order loops
says '5 cases, 5 wrong'

catches short_batch weft.batch
says '^wrong +weft.batch$'

catches steps_out_of_order weft.sequence
says '^wrong +weft.sequence$'

catches never_finishes weft.background
says '^wrong +weft.background$'

catches view_offset graphs
says '^wrong +fused_graph'

WEFT_SPOILT_FAULT=only_when_large
exits 1 weft check "$plugin" --filter graphs --graphs 8
says '^wrong +large_graph$'

catches crash values/*/f32
says '^Smallest failing case \(crashed\): values/cbrt/f32/'
says 'died of signal'
says '--shape 100$'
says '^crashed +cbrt$'
says '^native .* add '

WEFT_SPOILT_FAULT=hang
exits 1 weft check "$plugin" --filter cbrt/f32 --timeout 2
says '^hung +cbrt$'

WEFT_SPOILT_FAULT=crash_at_close
exits 1 weft check "$plugin" --filter cbrt/f32
says 'While closing the device'

WEFT_SPOILT_FAULT=fourth_axis
exits 1 weft check "$plugin" --filter where/f32 --json
says '"passed": false'
says '"where": "wrong"'
says '"smallest_failure"'

WEFT_SPOILT_FAULT=declines_stages
exits 0 weft check "$plugin" --filter programs,*fused_graph --graphs 100 --no-host --json
says '"nearest_centre": "composed"'
says '"stages": "composed"'
says '"layer_norm": "composed"'
says '"stencil": "native"'
exits 0 weft check "$plugin" --filter softmax
says '^composed +softmax$'

WEFT_SPOILT_FAULT=declines_sin
exits 0 weft check "$plugin" --filter values/*/f32
says '^host +sin$'
exits 1 weft check "$plugin" --filter sin/f32 --no-host

WEFT_SPOILT_FAULT=declines_calls
exits 0 weft check "$plugin" --filter calls,exp/f32
says '^host +argsort cumulative_max .* scatter_add$'
says '^ +sort$'
says '^native +exp$'

WEFT_SPOILT_FAULT=breaks_promises
exits 0 weft check "$plugin" --filter deferred_calls
says '^host +deferred_calls$'
exits 1 weft check "$plugin" --filter deferred_calls --no-host
exits 1 weft check "$plugin" --filter weft.call_support --no-host
says '^host +weft.call_support$'

WEFT_SPOILT_FAULT=declines_batches
exits 0 weft check "$plugin" --filter steps --no-host
says '^composed +joined_formulas row_updates stencil_with_edges$'

WEFT_SPOILT_FAULT=knows_no_extensions
exits 0 weft check "$plugin" --filter steps,loops --no-host

WEFT_SPOILT_FAULT=lacks_f64
exits 0 weft check "$plugin" --filter values,*fused_graph,mean --graphs 100
says '[0-9]+ skipped'
