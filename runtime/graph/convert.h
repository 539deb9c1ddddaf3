/* Giving a node another type, and a weak scalar a type and a device. New references, as in build.h. */
#ifndef WEFT_GRAPH_CONVERT_H
#define WEFT_GRAPH_CONVERT_H

#include "runtime/graph/node.h"

static inline bool weft_node_is_weak(const weft_node *node) { return !node->device; }

/* `dtype` is that of a weak bool, signed, unsigned, real or complex scalar: the widest of its kind. */
weft_node *weft_node_weak(weft_dtype dtype, weft_value value);

/* Whether `node` is a weak integer, and `dtype` an integer type that cannot hold it. */
bool weft_weak_overflows(const weft_node *node, weft_dtype dtype);

/* A weak scalar's value as `dtype`. An integer that does not fit is an error, and so is a complex value as a real one.
 */
bool weft_weak_value(const weft_node *weak, weft_dtype dtype, weft_value *value);

/* `node`, which may be weak or NULL, as `dtype` on `device`. With its own type it is returned, even if it is exposed.
 */
weft_node *weft_node_convert(weft_node *node, weft_device *device, weft_dtype dtype);

/* `node` itself; or a weak one at its default type on `device`, or on the current device if that is NULL. */
weft_node *weft_node_strong(weft_node *node, weft_device *device);

/* Sets the error for operands on the devices `a` and `b`. */
void weft_fail_mixed(const weft_device *a, const weft_device *b);

#endif
