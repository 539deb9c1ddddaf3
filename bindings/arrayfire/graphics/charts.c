/* Drawing plots, scatters, histograms, surfaces and vector fields. Forge gets their data as f32. */
#include "bindings/arrayfire/graphics/axes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One layer's data, with the coordinates of a point along dimension 0. */
typedef struct drawing {
    layer_key key;
    const weft_array *vertices;   /* for a histogram, the heights of its bars */
    const weft_array *directions; /* only for a vector field */
    range span;                   /* only for a histogram: where its bars begin and end */
} drawing;

static bool create_layer(void **handle, layer_key key, int axes) {
    unsigned side = (unsigned)lround(sqrt(key.points));
    switch (key.kind) {
    case PLOT: return FORGE(create_plot, handle, key.points, FG_FLOAT32, axes, key.style, key.marker);
    case HISTOGRAM: return FORGE(create_histogram, handle, key.points, FG_FLOAT32);
    case SURFACE: return FORGE(create_surface, handle, side, side, FG_FLOAT32, FG_PLOT_SURFACE, FG_MARKER_NONE);
    default: return FORGE(create_vector_field, handle, key.points, FG_FLOAT32, axes);
    }
}

/* Forge's handle on the layer with that key, which is added if the chart lacks it. */
static void *find_layer(chart *in, layer_key key) {
    static const float colors[LAYER_KINDS][3] = {[PLOT] = {0.929F, 0.529F, 0.212F},
                                                 [HISTOGRAM] = {0.929F, 0.486F, 0.2745F},
                                                 [SURFACE] = {0, 1, 0},
                                                 [VECTOR_FIELD] = {0.130F, 0.173F, 0.263F}};
    for (const layer *each = in->layers; each; each = each->next)
        if (!memcmp(&each->key, &key, sizeof key))
            return each->handle;
    layer *added = malloc(sizeof *added);
    if (!REQUIRE(added, AF_ERR_NO_MEM, "there is no memory for a layer") ||
        !create_layer(&added->handle, key, in->axes)) {
        free(added);
        return NULL;
    }
    *added = (layer){key, added->handle, in->layers};
    in->layers = added;
    const float *color = colors[key.kind];
    return FORGE(layers[key.kind].set_color, added->handle, color[0], color[1], color[2], 1) &&
                   FORGE(layers[key.kind].append_to_chart, in->handle, added->handle)
               ? added->handle
               : NULL;
}

static bool fit_limits(chart *to, const drawing *what, const float *vertices) {
    size_t coordinates = (size_t)dims_of(what->vertices).d[0];
    range ranges[3] = {0};
    for (size_t axis = 0; axis < coordinates; axis++)
        ranges[axis] = rounded_outward(range_of(vertices + axis, what->key.points, coordinates));
    return widen_limits(to, what->key.kind == HISTOGRAM ? (range[3]){what->span, {0, ranges[0].high}} : ranges);
}

static bool upload(chart *to, const drawing *what) {
    size_t bytes = (size_t)weft_size(what->vertices) * sizeof(float);
    float *vertices = downloaded(what->vertices), *directions = downloaded(what->directions);
    void *handle = vertices && (directions || !what->directions) ? find_layer(to, what->key) : NULL;
    unsigned buffer;
    bool is_uploaded = handle && fit_limits(to, what, vertices) &&
                       FORGE(layers[what->key.kind].get_vertex_buffer, &buffer, handle) &&
                       FORGE(update_vertex_buffer, buffer, bytes, vertices) &&
                       (!directions || (FORGE(get_vector_field_direction_buffer, &buffer, handle) &&
                                        FORGE(update_vertex_buffer, buffer, bytes, directions)));
    free(vertices);
    free(directions);
    return is_uploaded;
}

static bool draw(window *target, const af_cell *place, drawing what) {
    enum { MOST_POINTS = LONGEST_SIDE * LONGEST_SIDE };
    dim4 dims = dims_of(what.vertices);
    if (!what.vertices || !REQUIRE(dims.d[1] <= MOST_POINTS, AF_ERR_SIZE, "there are more than %d points", MOST_POINTS))
        return false;
    what.key.points = (unsigned)dims.d[1];
    chart *to = enter_chart(target, place, dims.d[0] == 3 ? 3 : 2);
    if (!to || !upload(to, &what))
        return false;
    return is_whole_window(place) ? FORGE(draw_chart, target->handle, to->handle)
                                  : FORGE(draw_chart_to_cell, target->handle, target->rows, target->columns,
                                          cell_index(target, place), to->handle, place->title);
}

static weft_array *floats_of(af_array array) {
    const weft_array *values = value_among(array, REAL_TYPES);
    return values && REQUIRE(weft_size(values), AF_ERR_SIZE, "an array is empty") ? weft_astype(values, WEFT_F32)
                                                                                  : NULL;
}

static weft_array *as_row(const weft_array *values) { return reshaped(values, DIM4(1, weft_size(values), 1, 1)); }

static bool check_alike(af_array a, af_array b) {
    dim4 dims;
    return value_of(a) && value_of(b) && combine_dims(a->shared->dims, b->shared->dims, false, &dims) &&
           check_same_type(a, b);
}

/* Points from a vector for each of their two or three coordinates. */
static weft_array *zipped(const af_array *vectors, int count) {
    const weft_array *rows[3];
    for (int i = 0; i < count; i++) {
        const weft_array *values = check_alike(vectors[0], vectors[i]) ? floats_of(vectors[i]) : NULL;
        if (!values || !REQUIRE(weft_size(values) == 1 || is_vector(dims_of(values)), AF_ERR_SIZE,
                                "the coordinates are not vectors"))
            return NULL;
        rows[i] = as_row(values);
    }
    return weft_concat(rows, (size_t)count, AXIS(0));
}
#define ZIPPED(...) zipped((const af_array[]){__VA_ARGS__}, sizeof((const af_array[]){__VA_ARGS__}) / sizeof(af_array))

/* Points from a matrix with a column for each coordinate. */
static weft_array *from_columns(const weft_array *matrix) {
    dim4 dims = dims_of(matrix);
    return matrix && REQUIRE(count_dims(dims) == 2 && dims.d[1] <= 3, AF_ERR_SIZE,
                             "the points are not a matrix of 2 or 3 columns")
               ? weft_matrix_transpose(matrix)
               : NULL;
}

/* The older functions for three coordinates also take them as rows, or one after the other in a vector. */
static const weft_array *from_triples(const weft_array *values) {
    dim4 dims = dims_of(values);
    if (count_dims(dims) == 1 && dims.d[0] % 3 == 0)
        return from_columns(reshaped(values, DIM4(dims.d[0] / 3, 3, 1, 1)));
    if (!values || !REQUIRE(count_dims(dims) == 2 && (dims.d[0] == 3 || dims.d[1] == 3), AF_ERR_SIZE,
                            "the points are not n by 3, 3 by n, or a vector of 3 n"))
        return NULL;
    return dims.d[1] == 3 ? from_columns(values) : values;
}

static drawing line(af_array source, const weft_array *points) {
    return (drawing){.key = {.kind = PLOT, .type = type_of(source), .style = FG_PLOT_LINE}, .vertices = points};
}

static drawing scatter(af_array source, const weft_array *points, int marker) {
    drawing made = line(source, points);
    made.key.style = FG_PLOT_SCATTER;
    made.key.marker = (unsigned)marker <= FG_LAST_MARKER ? marker : FG_MARKER_NONE;
    return made;
}

AF_API af_err af_draw_plot_nd(window *target, af_array points, const af_cell *place) {
    RETURN_STATUS(draw(target, place, line(points, from_columns(floats_of(points)))));
}

AF_API af_err af_draw_plot_2d(window *target, af_array x, af_array y, const af_cell *place) {
    RETURN_STATUS(draw(target, place, line(x, ZIPPED(x, y))));
}

AF_API af_err af_draw_plot_3d(window *target, af_array x, af_array y, af_array z, const af_cell *place) {
    RETURN_STATUS(draw(target, place, line(x, ZIPPED(x, y, z))));
}

AF_API af_err af_draw_plot(window *target, af_array x, af_array y, const af_cell *place) {
    return af_draw_plot_2d(target, x, y, place);
}

AF_API af_err af_draw_plot3(window *target, af_array points, const af_cell *place) {
    RETURN_STATUS(draw(target, place, line(points, from_triples(floats_of(points)))));
}

AF_API af_err af_draw_scatter_nd(window *target, af_array points, int marker, const af_cell *place) {
    RETURN_STATUS(draw(target, place, scatter(points, from_columns(floats_of(points)), marker)));
}

AF_API af_err af_draw_scatter_2d(window *target, af_array x, af_array y, int marker, const af_cell *place) {
    RETURN_STATUS(draw(target, place, scatter(x, ZIPPED(x, y), marker)));
}

AF_API af_err af_draw_scatter_3d(window *target, af_array x, af_array y, af_array z, int marker, const af_cell *place) {
    RETURN_STATUS(draw(target, place, scatter(x, ZIPPED(x, y, z), marker)));
}

AF_API af_err af_draw_scatter(window *target, af_array x, af_array y, int marker, const af_cell *place) {
    return af_draw_scatter_2d(target, x, y, marker, place);
}

AF_API af_err af_draw_scatter3(window *target, af_array points, int marker, const af_cell *place) {
    RETURN_STATUS(draw(target, place, scatter(points, from_triples(floats_of(points)), marker)));
}

static drawing histogram(af_array counts, range span) {
    const weft_array *heights = floats_of(counts);
    bool is_valid = heights && REQUIRE(is_vector(dims_of(heights)), AF_ERR_ARG, "the counts are not a vector") &&
                    REQUIRE(isfinite(span.low) && isfinite(span.high), AF_ERR_ARG, "the bins run from %g to %g",
                            span.low, span.high);
    return (drawing){{.kind = HISTOGRAM, .type = type_of(counts)}, is_valid ? as_row(heights) : NULL, NULL, span};
}

AF_API af_err af_draw_hist(window *target, af_array counts, double low, double high, const af_cell *place) {
    RETURN_STATUS(draw(target, place, histogram(counts, (range){(float)low, (float)high})));
}

/* `x` and `y` are either the vectors along the two sides of `z`, or matrices like it. Forge joins the wrong points of a
 * grid that is not square, so the last row or column is repeated until it is. */
static weft_array *surface_points(af_array x, af_array y, af_array z) {
    const weft_array *parts[] = {floats_of(x), floats_of(y), floats_of(z)};
    if (!parts[0] || !parts[1] || !parts[2] ||
        !REQUIRE(type_of(x) == type_of(z) && type_of(y) == type_of(z), AF_ERR_DIFF_TYPE, "the arrays differ in type"))
        return NULL;
    dim4 grid = dims_of(parts[2]);
    if (is_vector(dims_of(parts[1]))) {
        grid = DIM4(weft_size(parts[0]), weft_size(parts[1]), 1, 1);
        parts[0] = flattened(parts[0]), parts[1] = as_row(parts[1]), parts[2] = reshaped(parts[2], grid);
    } else if (!check_alike(x, z) || !check_alike(y, z)) {
        return NULL;
    }
    int64_t side = grid.d[0] > grid.d[1] ? grid.d[0] : grid.d[1];
    if (!parts[2] || !REQUIRE(count_dims(grid) == 2 && side <= LONGEST_SIDE, AF_ERR_SIZE,
                              "the surface is not a matrix with sides of at most %d", LONGEST_SIDE))
        return NULL;
    weft_dims extra = WEFT_DIMS(0, 0, side - grid.d[1], side - grid.d[0]);
    for (int i = 0; i < 3; i++)
        parts[i] = as_row(weft_pad(weft_broadcast_to(parts[i], SHAPE(grid)), WEFT_DIMS(0), extra, WEFT_PAD_EDGE, NULL));
    return weft_concat(parts, 3, AXIS(0));
}

AF_API af_err af_draw_surface(window *target, af_array x, af_array y, af_array z, const af_cell *place) {
    RETURN_STATUS(
        draw(target, place, (drawing){{.kind = SURFACE, .type = type_of(z)}, .vertices = surface_points(x, y, z)}));
}

static drawing arrows(af_array source, const weft_array *points, const weft_array *directions) {
    return (drawing){
        {.kind = VECTOR_FIELD, .type = type_of(source)}, directions ? points : NULL, .directions = directions};
}

AF_API af_err af_draw_vector_field_nd(window *target, af_array points, af_array directions, const af_cell *place) {
    RETURN_STATUS(
        check_alike(points, directions) &&
        draw(target, place, arrows(points, from_columns(floats_of(points)), from_columns(floats_of(directions)))));
}

AF_API af_err af_draw_vector_field_2d(window *target, af_array x, af_array y, af_array dx, af_array dy,
                                      const af_cell *place) {
    RETURN_STATUS(check_alike(x, dx) && draw(target, place, arrows(x, ZIPPED(x, y), ZIPPED(dx, dy))));
}

AF_API af_err af_draw_vector_field_3d(window *target, af_array x, af_array y, af_array z, af_array dx, af_array dy,
                                      af_array dz, const af_cell *place) {
    RETURN_STATUS(check_alike(x, dx) && draw(target, place, arrows(x, ZIPPED(x, y, z), ZIPPED(dx, dy, dz))));
}
