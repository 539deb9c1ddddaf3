#include "tests/faults/programs.h"

#include <math.h>

void operands_make(operands *given) {
    double pixels[48], matrix[16];
    for (int i = 0; i < 48; i++)
        pixels[i] = i * 7 % 11 / 11.0;
    for (int i = 0; i < 16; i++)
        matrix[i] = 1.0 / (1 + (i >> 2) + (i & 3)) + (i % 5 == 0 ? i + 1 : 0);
    *given = (operands){.v = weft_from_host((double[]){3, 1, 4, 1.5}, WEFT_F64, WEFT_DIMS(4)),
                        .m = weft_from_host(matrix, WEFT_F64, WEFT_DIMS(4, 4)),
                        .image = weft_from_host(pixels, WEFT_F64, WEFT_DIMS(4, 4, 3)),
                        .places = weft_from_host((int64_t[]){2, 0, 2, 3}, WEFT_I64, WEFT_DIMS(4)),
                        .mask = weft_from_host((bool[]){1, 0, 1, 1}, WEFT_BOOL, WEFT_DIMS(4)),
                        .stream = {7, 0}};
    /* Nothing else holds its operand, which it therefore overwrites. */
    weft_array *source = weft_from_host((double[]){0.25, 0.5, 0.75, 1}, WEFT_F64, WEFT_DIMS(4));
    given->lazy = weft_sin(source);
    weft_release(source);
}

static weft_array *softmax(const weft_array *x) {
    weft_array *e = weft_exp(weft_sub(x, weft_max(x, WEFT_DIMS(1), true)));
    return weft_div(e, weft_sum(e, WEFT_DIMS(1), true));
}

/* Long enough to be cut. */
static weft_array *chain(const weft_array *step) {
    weft_array *total = weft_copy(step);
    for (int i = 0; i < 130; i++)
        total = weft_negative(total);
    return total;
}

static weft_array *gathers(const weft_array *values, const weft_array *places) {
    weft_array *taken = weft_take(values, places, 0);
    return weft_eval(taken) == WEFT_OK ? weft_add(taken, weft_take(taken, places, 0)) : NULL;
}

static weft_array *ramp(int64_t rows, int64_t columns) {
    return weft_reshape(weft_arange_real(0, 1, 1 / (double)(rows * columns), WEFT_F64), WEFT_DIMS(rows, columns));
}

/* The block runs if it is the program that is wanted. */
#define PROGRAM(text_, ...) \
    if (number-- == 0) { \
        done.text = text_; \
        __VA_ARGS__; \
        return done; \
    }
#define GIVES(...) PROGRAM(#__VA_ARGS__, done.status = (*r = (__VA_ARGS__)) ? WEFT_OK : weft_last_status())
#define MAY_REPLAN(...) \
    PROGRAM(#__VA_ARGS__, done.may_replan = true, done.status = (*r = (__VA_ARGS__)) ? WEFT_OK : weft_last_status())
#define WRITES(...) PROGRAM(#__VA_ARGS__, done.status = (__VA_ARGS__))
#define CHANGES(array, ...) PROGRAM(#__VA_ARGS__, done.status = (__VA_ARGS__), *r = done.status ? NULL : (array))
#define ARRAYS(...) (const weft_array *[]){__VA_ARGS__}, sizeof((const weft_array *[]){__VA_ARGS__}) / sizeof(void *)
#define REVERSED WEFT_STEP(WEFT_OPEN, WEFT_OPEN, -1)

outcome program_run(int number, operands *given) {
    outcome done = {0};
    weft_array **r = done.results, *v = given->v, *lazy = given->lazy, *m = given->m, *image = given->image,
               *places = given->places, *mask = given->mask;
    const weft_dims all = WEFT_ALL_AXES, first = WEFT_DIMS(0), one = WEFT_DIMS(1), plane = WEFT_DIMS(0, 1);

    GIVES(lazy)
    GIVES(weft_cumulative_sum(v, 0, WEFT_SCAN_INCLUSIVE))
    GIVES(through_a_kernel(given))
    GIVES(through_events(given))
    GIVES(through_other_devices(given))
    GIVES(through_pinned_memory(given))
    GIVES(through_parts(given))

    /* Formulas and creation */
    GIVES(weft_where(mask, weft_fma(v, lazy, weft_scalar(2)), weft_pow(m, weft_scalar(2))))
    GIVES(weft_astype(weft_mul(weft_astype(v, WEFT_F16), weft_scalar_complex(1, 2)), WEFT_C128))
    GIVES(weft_clip(weft_add(weft_scalar(1), weft_scalar(1.5)), lazy, v))
    GIVES(softmax(ramp(128, 8)))
    GIVES(chain(v))
    GIVES(weft_sum(weft_sqrt(weft_add(weft_contiguous(ramp(512, 128)), weft_scalar(1))), all, false))
    WRITES(weft_eval_many(ARRAYS(r[0] = weft_add(lazy, v), r[1] = weft_mul(lazy, v), r[2] = weft_cos(m))))
    GIVES(weft_from_host((const uint8_t[]){0, 2}, WEFT_BOOL, WEFT_DIMS(2)))
    GIVES(weft_add(weft_full_like(m, v, WEFT_AUTO), weft_ones(WEFT_I8, one)))
    GIVES(weft_linspace(weft_scalar(0), weft_scalar(1), 5, true, WEFT_AUTO))
    GIVES(weft_add(weft_eye(3, 4, 1, WEFT_I32), weft_arange(1, 9, 2, WEFT_AUTO)))
    WRITES(weft_meshgrid(ARRAYS(v, lazy), true, r))
    GIVES(weft_random_uniform(&given->stream, WEFT_F32, WEFT_DIMS(5)))
    GIVES(weft_random_normal(&given->stream, WEFT_F64, WEFT_DIMS(5)))
    GIVES(weft_random_integers(&given->stream, -3, 9, WEFT_AUTO, WEFT_DIMS(5)))

    /* Views, selection and assignment */
    GIVES(weft_reshape(weft_matrix_transpose(weft_slice(m, WEFT_INDEX(REVERSED, WEFT_RANGE(1, 3)))), WEFT_DIMS(-1)))
    GIVES(weft_squeeze(weft_moveaxis(weft_expand_dims(weft_flip(m, all), one), first, WEFT_DIMS(2)), all))
    WRITES(weft_broadcast_arrays(ARRAYS(m, lazy, weft_scalar(1)), r))
    WRITES(weft_unstack(m, 1, r, 4))
    GIVES(weft_roll(weft_tile(lazy, WEFT_DIMS(2, 2)), one, all))
    GIVES(weft_concat(ARRAYS(v, lazy, places), 0))
    GIVES(weft_stack(ARRAYS(v, lazy), 1))
    GIVES(weft_repeat(v, places, 0))
    GIVES(weft_pad(weft_tril(m, 0), one, one, WEFT_PAD_REFLECT, weft_scalar(0)))
    GIVES(weft_pad(v, one, one, WEFT_PAD_CONSTANT, weft_scalar(9)))
    GIVES(weft_slice(m, WEFT_INDEX(WEFT_BY(places), WEFT_BY(places))))
    GIVES(weft_slice(m, WEFT_INDEX(WEFT_BY(mask))))
    GIVES(gathers(lazy, places))
    GIVES(weft_take_along_axis(v, places, 0))
    GIVES(weft_scatter_add(v, places, lazy, 0))
    WRITES(weft_nonzero(mask, r, 1))
    WRITES(weft_nonzero(weft_greater(ramp(91, 91), weft_scalar(0)), r, 2))
    GIVES(weft_isin(weft_arange(0, 1 << 15, 1, WEFT_I32), weft_arange(5, 99, 3, WEFT_I32), false))
    CHANGES(v, weft_set(v, weft_add(v, lazy)))
    CHANGES(v, weft_assign(v, WEFT_INDEX(WEFT_RANGE(1, 4)), weft_sin(weft_slice(v, WEFT_INDEX(WEFT_RANGE(0, 3))))))
    CHANGES(m, weft_assign(m, WEFT_INDEX(WEFT_BY(places)), weft_add(m, lazy)))
    CHANGES(v, weft_assign(v, WEFT_INDEX(WEFT_BY(mask)), weft_scalar(7)))
    CHANGES(lazy, weft_replace(lazy, mask, weft_add(lazy, v)))

    /* Loops */
    GIVES(through_updates_in_place(given))
    MAY_REPLAN(through_a_window_cut(given))
    GIVES(through_split_updates(given))
    MAY_REPLAN(through_a_sequence(given))
    GIVES(through_an_earlier_reader(given))
    GIVES(through_calls_in_a_loop(given))
    GIVES(through_a_call_with_several_results(given))
    MAY_REPLAN(through_the_memory_budget(given))

    /* Reductions, sorting and sets */
    GIVES(weft_var(m, first, false, 1))
    GIVES(weft_nanstd(lazy, all, true, 0))
    GIVES(weft_add(weft_nanargmin(m, one, false), weft_argmax(m, first, false)))
    GIVES(weft_add(weft_count_nonzero(mask, all, false), weft_any(v, all, false)))
    GIVES(weft_cumulative_max(weft_diff(m, 1, 2), 0, WEFT_SCAN_WITH_INITIAL))
    GIVES(weft_argsort(weft_astype(v, WEFT_C64), 0, true))
    GIVES(weft_sort(ramp(1, 70000), 1, true))
    WRITES(weft_sort_by_key(v, lazy, 0, false, r, r + 1))
    WRITES(weft_top_k(m, 2, 0, true, r, r + 1))
    GIVES(weft_searchsorted(lazy, v, true))
    WRITES(weft_unique_all(places, r, r + 1, r + 2, r + 3))
    GIVES(weft_isin(v, places, false))

    /* BLAS */
    GIVES(weft_matmul(ramp(64, 64), ramp(64, 32)))
    GIVES(weft_matmul(ramp(2, 40), weft_astype(ramp(40, 30), WEFT_BF16)))
    GIVES(weft_sum(ramp(301, 8), first, false))
    GIVES(weft_tensordot(m, image, one, first))
    MAY_REPLAN(weft_masked_attention(m, m, m, weft_scalar_bool(true), 0.5, true))
    MAY_REPLAN(weft_matmul(weft_softmax(weft_matmul(m, m), one), weft_add(m, weft_logsumexp(m, one, true))))
    MAY_REPLAN(weft_einsum("ij,kj,kk,l->li", ARRAYS(ramp(8, 16), ramp(12, 16), ramp(12, 12), lazy)))
    GIVES(weft_add(weft_nrm2(v), weft_iamax(lazy)))
    GIVES(weft_axpy(weft_asum(v), weft_vecdot(m, v, -1), lazy))
    CHANGES(v, weft_swap(v, lazy))
    WRITES(weft_rotg(v, lazy, r, r + 1, r + 2))
    WRITES(weft_rot(v, lazy, weft_scalar(0.6), weft_scalar(0.8), r, r + 1))
    WRITES(weft_rotm(v, lazy, weft_arange(-1, 4, 1, WEFT_F64), r, r + 1))
    GIVES(weft_gemv(weft_scalar(2), m, v, weft_scalar(1), lazy))
    GIVES(weft_gbmv(0, 4, 1, weft_scalar(2), m, v, weft_scalar(0), lazy))
    GIVES(weft_hemv(WEFT_BLAS_UPPER, weft_scalar(2), m, v, v, lazy))
    GIVES(weft_tpmv(WEFT_BLAS_UNIT, weft_arange(1, 11, 1, WEFT_F64), v))
    GIVES(weft_tbsv(WEFT_BLAS_UPPER, m, v))
    GIVES(weft_ger(weft_scalar(2), v, lazy, m))
    GIVES(weft_spr2(0, weft_scalar(2), v, lazy, weft_arange(1, 11, 1, WEFT_F64)))
    GIVES(weft_symm(WEFT_BLAS_RIGHT, weft_scalar(2), m, m, weft_scalar(1), m))
    GIVES(weft_herk(0, weft_scalar(2), m, weft_scalar(1), m))
    GIVES(weft_syr2k(WEFT_BLAS_TRANSPOSE, weft_scalar(2), m, m, weft_scalar(1), m))
    GIVES(weft_trsm(WEFT_BLAS_UPPER, weft_scalar(2), m, weft_trmm(0, weft_scalar(1), m, m)))

    /* Linear algebra */
    GIVES(weft_solve(m, lazy))
    GIVES(weft_det(m))
    WRITES(weft_slogdet(m, r, r + 1))
    WRITES(weft_lu(m, r, r + 1, r + 2))
    GIVES(weft_lu_solve(m, weft_maximum(places, weft_arange(0, 4, 1, WEFT_I64)), v))
    GIVES(weft_cholesky(m, true))
    WRITES(weft_qr(m, true, r, r + 1))
    WRITES(weft_eigh(m, r, r + 1))
    WRITES(weft_eig(m, r, r + 1))
    WRITES(weft_svd(m, false, r, r + 1, r + 2))
    GIVES(weft_pinv(m, weft_scalar(-1)))
    WRITES(weft_lstsq(m, v, weft_scalar(-1), r, r + 1, r + 2, r + 3))
    GIVES(weft_matrix_power(m, -3))
    GIVES(weft_vector_norm(m, one, false, 3))
    GIVES(weft_add(weft_matrix_norm(m, false, WEFT_NORM_NUCLEAR), weft_trace(weft_outer(v, lazy), 1)))
    GIVES(weft_cross(image, weft_flip(image, all), -1))

    /* Transforms and signals */
    GIVES(weft_ifft(weft_fft(v, 67, 0, WEFT_FFT_ORTHO), 12, 0, WEFT_FFT_BACKWARD))
    GIVES(weft_irfftn(weft_rfftn(m, WEFT_NO_DIMS, all, WEFT_FFT_FORWARD), WEFT_DIMS(3, 5), all, WEFT_FFT_FORWARD))
    GIVES(weft_add(weft_hfft(v, 4, 0, WEFT_FFT_ORTHO), weft_fftshift(weft_fftfreq(4, 0.5, WEFT_AUTO), all)))
    GIVES(weft_convolve(v, lazy, all, WEFT_CONVOLVE_SAME, WEFT_CONVOLVE_FFT))
    GIVES(weft_correlate(m, v, one, WEFT_CONVOLVE_FULL, WEFT_CONVOLVE_DIRECT))
    GIVES(weft_convolve_separable(m, ARRAYS(v, lazy), all, WEFT_CONVOLVE_VALID))
    GIVES(weft_conv_layer(image, image, one, one, one, 1))
    GIVES(weft_col2im(weft_im2col(v, WEFT_DIMS(2), one, one, one), WEFT_DIMS(4), WEFT_DIMS(2), one, one, one))
    WRITES(weft_lfilter_from(lazy, v, m, 1, weft_scalar(1), r, r + 1))
    GIVES(weft_interp(weft_gradient(v, 0, 4), lazy, v))
    GIVES(weft_map_coordinates(v, ARRAYS(lazy), WEFT_INTERPOLATE_CUBIC, WEFT_BORDER_MIRROR, 0))

    /* Images */
    GIVES(weft_convolve_image(v, lazy, WEFT_BORDER_REFLECT, 0))
    GIVES(weft_gaussian_filter(v, (double[]){0.5}, 1, 2, WEFT_BORDER_NEAREST, 0))
    GIVES(weft_sobel(m, 0, plane, WEFT_BORDER_WRAP, 0))
    GIVES(weft_bilateral_filter(image, 1, 1, 1, WEFT_BORDER_CONSTANT, 0))
    GIVES(weft_median_filter(weft_maximum_filter(v, WEFT_DIMS(2), WEFT_BORDER_WRAP, 0), WEFT_DIMS(3), 0, 0))
    GIVES(weft_erosion(v, mask, WEFT_BORDER_CONSTANT, 1))
    GIVES(weft_resize_image(v, WEFT_DIMS(7), WEFT_INTERPOLATE_LINEAR, WEFT_BORDER_GRID_CONSTANT, 0))
    GIVES(weft_rotate_image(m, 30, true, WEFT_INTERPOLATE_NEAREST, WEFT_BORDER_CONSTANT, 0))
    GIVES(weft_warp_perspective(m, weft_eye(3, 3, 0, WEFT_F64), WEFT_DIMS(2, 2), WEFT_INTERPOLATE_NEAREST, 0, 0))
    GIVES(weft_equalize_histogram(weft_summed_area_table(m)))
    GIVES(weft_hsv_to_rgb(weft_rgb_to_hsv(image)))
    GIVES(weft_rgb_to_ycbcr(weft_gray_to_rgb(weft_rgb_to_gray(image))))
    GIVES(weft_label(mask, 1))

    /* Statistics */
    GIVES(weft_bincount(places, v, 5))
    WRITES(weft_histogram(m, weft_scalar(1), 3, NAN, NAN, r, r + 1))
    GIVES(weft_histogram_between(m, v, lazy))
    GIVES(weft_quantile(m, lazy, one, false, WEFT_QUANTILE_LINEAR))
    GIVES(weft_median_filter(v, WEFT_DIMS(51), WEFT_BORDER_WRAP, 0))
    GIVES(weft_median(v, all, true))
    GIVES(weft_weighted_var(m, v, one, false, 1))
    GIVES(weft_corrcoef(m))
    WRITES(weft_reduce_by_key(mask, v, 0, WEFT_COMBINE_MAX, r, r + 1))
    GIVES(weft_scan_by_key(mask, v, 0, WEFT_COMBINE_SUM, WEFT_SCAN_EXCLUSIVE))
    GIVES(weft_intersect1d(weft_union1d(v, places), v))
    WRITES(weft_nearest_neighbors(m, m, 2, WEFT_METRIC_EUCLIDEAN, r, r + 1))

    GIVES(through_a_sparse_matrix(given))
    GIVES(through_a_file(given))
    GIVES(through_text(given))
    GIVES(through_a_lock(given))
    GIVES(through_a_pin(given))
    GIVES(through_a_loan(given))
    GIVES(through_dlpack(given))
    GIVES(through_an_allocator(given))
    GIVES(through_a_callback(given))
    GIVES(through_the_cpu_threads(given))
    GIVES(through_a_survey(given))
    return done;
}
