/* Filters, warps and colours, as scipy.ndimage defines them. An image is (rows, columns) or (rows, columns, channels).
 *
 * Filters take any rank. Their lists hold one value for all axes or one for each, and a size of 1 or a sigma of 0
 * leaves an axis, such as the channels, alone. A window of k elements starts k / 2 before its own. <weft/signal.h> says
 * what borders and floating results are. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H

#include <weft/signal.h>

/* Weighted sums of neighbours. `weights` covers the first axes of the image. The result is floating, from the type of
 * the image, and complex if either is. An element under a weight of 0 is left out, even if it is NaN. */
WEFT_API weft_array *weft_correlate_image(const weft_array *image, const weft_array *weights, weft_border border,
                                          double fill);
WEFT_API weft_array *weft_convolve_image(const weft_array *image, const weft_array *weights, weft_border border,
                                         double fill);

/* A Gaussian blur that is cut off at `truncate` times each of the `count` `sigmas`. The result is floating. */
WEFT_API weft_array *weft_gaussian_filter(const weft_array *image, const double *sigmas, size_t count, double truncate,
                                          weft_border border, double fill);

/* Differences by -1 0 1 along `axis`, smoothed by 1 2 1 along the others of `axes`. The result is floating. */
WEFT_API weft_array *weft_sobel(const weft_array *image, int axis, weft_dims axes, weft_border border, double fill);

/* A blur over a square of 2 * radius + 1 that keeps edges: a neighbour's weight is a Gaussian of its distance times a
 * Gaussian of its Euclidean difference over the channels. The result is floating. */
WEFT_API weft_array *weft_bilateral_filter(const weft_array *image, int64_t radius, double sigma_space,
                                           double sigma_color, weft_border border, double fill);

/* The median, the least or the greatest element of each window; NaN if it holds one. Of two middle elements the median
 * is the greater. */
WEFT_API weft_array *weft_median_filter(const weft_array *image, weft_dims size, weft_border border, double fill);
WEFT_API weft_array *weft_minimum_filter(const weft_array *image, weft_dims size, weft_border border, double fill);
WEFT_API weft_array *weft_maximum_filter(const weft_array *image, weft_dims size, weft_border border, double fill);

/* The least element under the places of `footprint` that are not zero, and the greatest under its mirror image. It
 * covers the first axes of the image, which may be bool. Waits, to check that there is such a place. */
WEFT_API weft_array *weft_erosion(const weft_array *image, const weft_array *footprint, weft_border border,
                                  double fill);
WEFT_API weft_array *weft_dilation(const weft_array *image, const weft_array *footprint, weft_border border,
                                   double fill);

/* Stretches the first shape.count axes to `shape`, with the outer edges of the pixels aligned. Nothing is blurred
 * first.
 */
WEFT_API weft_array *weft_resize_image(const weft_array *image, weft_dims shape, weft_interpolation order,
                                       weft_border border, double fill);

/* Turns the image anticlockwise about its centre. With `reshape` the result is large enough to hold all of it. */
WEFT_API weft_array *weft_rotate_image(const weft_array *image, double degrees, bool reshape, weft_interpolation order,
                                       weft_border border, double fill);

/* The pixel (row, column) of a result whose first two axes are `shape` is read at matrix @ (row, column, 1). An affine
 * matrix is 2 x 3. A perspective one is 3 x 3, and its last row divides the others. */
WEFT_API weft_array *weft_warp_affine(const weft_array *image, const weft_array *matrix, weft_dims shape,
                                      weft_interpolation order, weft_border border, double fill);
WEFT_API weft_array *weft_warp_perspective(const weft_array *image, const weft_array *matrix, weft_dims shape,
                                           weft_interpolation order, weft_border border, double fill);

/* For each pixel, the sum of the rectangle from the first pixel up to it. Integers widen to 64 bits. */
WEFT_API weft_array *weft_summed_area_table(const weft_array *image);

/* Histogram equalisation: each element becomes the fraction of all that are no greater. The result is floating. */
WEFT_API weft_array *weft_equalize_histogram(const weft_array *image);

/* Colours lie on the last axis, which grey does not have, and run from 0 to 1; an unsigned type is scaled from its
 * whole range. Grey is the luma of BT.601, and YCbCr has the full range of JPEG. The result is floating. */
WEFT_API weft_array *weft_rgb_to_gray(const weft_array *image);
WEFT_API weft_array *weft_gray_to_rgb(const weft_array *image);
WEFT_API weft_array *weft_rgb_to_hsv(const weft_array *image);
WEFT_API weft_array *weft_hsv_to_rgb(const weft_array *image);
WEFT_API weft_array *weft_rgb_to_ycbcr(const weft_array *image);
WEFT_API weft_array *weft_ycbcr_to_rgb(const weft_array *image);

/* Connected components: numbers the regions that are not zero from 1, as i64, in the row-major order of their first
 * elements. Neighbours differ by 1 on at most `connectivity` axes. The rank is from 1 to 4. Waits. */
WEFT_API weft_array *weft_label(const weft_array *image, int64_t connectivity);

#endif
