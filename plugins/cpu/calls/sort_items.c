#include "kernels/scalar/host.h"
#include "plugins/cpu/calls/sort.h"
#include <string.h>

/* Up to this many items are sorted by comparing them. */
enum { FEW_ITEMS = 20 };

#define ITEM u8
#define ITEM_KEY u8
#include "plugins/cpu/calls/sort_items_template.h"
#define ITEM u16
#define ITEM_KEY u16
#include "plugins/cpu/calls/sort_items_template.h"
#define ITEM u32
#define ITEM_KEY u32
#include "plugins/cpu/calls/sort_items_template.h"
#define ITEM u64
#define ITEM_KEY u64
#include "plugins/cpu/calls/sort_items_template.h"
#define ITEM u64
#define ITEM_KEY u32
#include "plugins/cpu/calls/sort_items_template.h"
#define ITEM u128
#define ITEM_KEY u64
#include "plugins/cpu/calls/sort_items_template.h"

const cpu_sort_loops *cpu_sort_loops_for(cpu_sort_form form, size_t element_bytes) {
    static const cpu_sort_loops *const keys[] = {
        [1] = &loops_u8_u8, [2] = &loops_u16_u16, [4] = &loops_u32_u32, [8] = &loops_u64_u64};
    return form == CPU_SORT_KEYS ? keys[element_bytes] : form == CPU_SORT_PACKED ? &loops_u64_u32 : &loops_u128_u64;
}
