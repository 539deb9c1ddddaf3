/* The calls behind weft.signal and weft.image. A choice is a position in the stub's list. */
#include "bindings/python/src/forward.h"

/* Any order that does not fit the enumeration is as wrong as -1. */
static weft_interpolation order_of(int64_t order) { return (weft_interpolation)(order == (int)order ? order : -1); }

ARRAY(convolve, in->x1, in->x2, in->axes, (weft_convolve_mode)in->mode, (weft_convolve_method)in->method)
ARRAY(correlate, in->x1, in->x2, in->axes, (weft_convolve_mode)in->mode, (weft_convolve_method)in->method)
ARRAY(convolve_separable, in->x, in->filters.items, in->filters.count, in->axes, (weft_convolve_mode)in->mode)
ARRAY(conv_layer, in->x, in->weights, in->stride, in->padding, in->dilation, in->groups)
ARRAY(im2col, in->x, in->size, in->stride, in->padding, in->dilation)
ARRAY(col2im, in->x, in->shape, in->size, in->stride, in->padding, in->dilation)
ARRAY(lfilter, in->b, in->a, in->x, in->axis)
RESULTS(2, lfilter_from, in->b, in->a, in->x, in->axis, in->zi, &out[0], &out[1])
ARRAY(gradient, in->x, in->axis, in->spacing)
ARRAY(map_coordinates, in->x, in->coordinates.items, in->coordinates.count, order_of(in->order), (weft_border)in->mode,
      in->cval)
ARRAY(correlate_image, in->x, in->weights, (weft_border)in->mode, in->cval)
ARRAY(convolve_image, in->x, in->weights, (weft_border)in->mode, in->cval)
ARRAY(gaussian_filter, in->x, in->sigma.data, in->sigma.size / sizeof(double), in->truncate, (weft_border)in->mode,
      in->cval)
ARRAY(sobel, in->x, in->axis, in->axes, (weft_border)in->mode, in->cval)
ARRAY(bilateral_filter, in->x, in->radius, in->sigma_space, in->sigma_color, (weft_border)in->mode, in->cval)
ARRAY(median_filter, in->x, in->size, (weft_border)in->mode, in->cval)
ARRAY(minimum_filter, in->x, in->size, (weft_border)in->mode, in->cval)
ARRAY(maximum_filter, in->x, in->size, (weft_border)in->mode, in->cval)
ARRAY(erosion, in->x, in->footprint, (weft_border)in->mode, in->cval)
ARRAY(dilation, in->x, in->footprint, (weft_border)in->mode, in->cval)
ARRAY(resize_image, in->x, in->shape, order_of(in->order), (weft_border)in->mode, in->cval)
ARRAY(rotate_image, in->x, in->angle, in->reshape, order_of(in->order), (weft_border)in->mode, in->cval)
ARRAY(warp_affine, in->x, in->matrix, in->shape, order_of(in->order), (weft_border)in->mode, in->cval)
ARRAY(warp_perspective, in->x, in->matrix, in->shape, order_of(in->order), (weft_border)in->mode, in->cval)
ARRAY(summed_area_table, in->x)
ARRAY(equalize_histogram, in->x)
ARRAY(rgb_to_gray, in->x)
ARRAY(gray_to_rgb, in->x)
ARRAY(rgb_to_hsv, in->x)
ARRAY(hsv_to_rgb, in->x)
ARRAY(rgb_to_ycbcr, in->x)
ARRAY(ycbcr_to_rgb, in->x)
ARRAY(label, in->x, in->connectivity)
ARRAY(interp, in->x, in->xp, in->fp)
