# shellcheck shell=bash
# How the ABI is read, both for the tests and for the baselines that they compare it with.
export LC_ALL=C

exports() { nm --dynamic --defined-only --format=just-symbols "$1" | sort; }
fail() { echo "$1" >&2 && exit 1; }

# describe_abi LIBRARY SOURCE_FOLDER OUTPUT writes the type of each function that the library exports, and the layout
# of each struct and enum in the public headers. They are read from a small library with one pointer to each: that
# needs no debug build, leaves out private types and what the optimiser did, and takes in the plugin tables, which no
# exported function mentions.
describe_abi() (
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    headers=("$2"/{runtime,kernels}/include/weft/*.h)
    {
        printf '#include <weft/%s>\n' "${headers[@]##*/}"
        exports "$1" | sed 's/.*/__typeof__(&) *function_&;/'
        sed -En 's/^(typedef )?((struct|union|enum) (weft_[a-z0-9_]+)) \{.*/\2 *type_\4;/p' "${headers[@]}" | sort
        # The constants of an enum with no name, such as the numbers of calls, become the lengths of arrays.
        sed -En '/^enum \{/,/\};/s/^ +(WEFT_[A-Z0-9_]+) =.*/char (*constant_\1)[\1 + 1];/p' "${headers[@]}" | sort
    } >"$work/abi.c"
    "${CC:-cc}" -std=c11 -gdwarf-4 -shared -fPIC -nostdlib "-I$2/runtime/include" "-I$2/kernels/include" \
        "$work/abi.c" -o "$work/abi.so" &&
        abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --short-locs \
            --type-id-style hash --out-file "$3" "$work/abi.so"
)
