/* Checking and editing layouts. Each function returns false with an error, and may then have changed the layout. */
#ifndef WEFT_API_LAYOUT_H
#define WEFT_API_LAYOUT_H

#include <weft/layout.h>

/* Copies only the axes that are in use. */
void weft_copy_layout(weft_layout *target, const weft_layout *source);

/* Copies a caller's layout, which must select only elements below `size`. Strides that are never taken become 0. */
bool weft_read_layout(const weft_layout *given, int64_t size, weft_layout *layout);

/* Whether the axes nest, which makes sure that no element is selected twice. */
bool weft_check_writable(const weft_layout *layout);

/* Whether the layout shows `size` elements from the first on, in order. It sets no error. */
bool weft_layout_is_all_of(const weft_layout *layout, int64_t size);

/* These do what weft_layout_NAME does, to a layout that is known to be sound. */
bool weft_edit_reshape(weft_layout *layout, weft_dims shape, bool *fits);
bool weft_edit_permute_dims(weft_layout *layout, weft_dims axes);
bool weft_edit_matrix_transpose(weft_layout *layout);
bool weft_edit_moveaxis(weft_layout *layout, weft_dims source, weft_dims destination);
bool weft_edit_expand_dims(weft_layout *layout, weft_dims axes);
bool weft_edit_squeeze(weft_layout *layout, weft_dims axes);
bool weft_edit_flip(weft_layout *layout, weft_dims axes);
bool weft_edit_broadcast_to(weft_layout *layout, weft_dims shape);
bool weft_edit_diagonal(weft_layout *layout, int64_t offset);

#endif
