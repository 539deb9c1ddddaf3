/* Turns a photograph into a cartoon: flat colours with dark outlines. Reads (rows, columns, 3) bytes from a .npy file
 * and writes a PPM picture. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

static weft_array *cartoon(const weft_array *photo) {
    weft_array *flat = weft_median_filter(photo, WEFT_DIMS(5, 5, 1), WEFT_BORDER_NEAREST, 0);
    weft_array *gray = weft_gaussian_filter(weft_rgb_to_gray(flat), (double[]){1}, 1, 4, WEFT_BORDER_NEAREST, 0);
    weft_array *slope = weft_hypot(weft_sobel(gray, 0, WEFT_ALL_AXES, WEFT_BORDER_NEAREST, 0),
                                   weft_sobel(gray, 1, WEFT_ALL_AXES, WEFT_BORDER_NEAREST, 0));
    weft_array *light = weft_sigmoid(weft_mul(weft_sub(weft_scalar(0.2), slope), weft_scalar(25)));
    return weft_astype(weft_round(weft_mul(flat, weft_expand_dims(light, WEFT_DIMS(-1)))), WEFT_U8);
}

static bool write_ppm(const char *path, weft_dims shape, const void *pixels, size_t bytes) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fprintf(file, "P6\n%lld %lld\n255\n", (long long)shape.values[1], (long long)shape.values[0]) > 0 &&
                   fwrite(pixels, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written;
}

static int fail(const char *subject, const char *cause) {
    fprintf(stderr, "cartoon: %s: %s\n", subject, cause);
    return EXIT_FAILURE;
}

static int convert(const char *from, const char *to) {
    weft_array *photo = weft_load_npy(from);
    if (!photo)
        return fail("no photograph", weft_last_error());
    if (weft_dtype_of(photo) != WEFT_U8 || weft_rank(photo) != 3 || weft_extent(photo, 2) != 3 || weft_size(photo) == 0)
        return fail(from, "it must hold u8 values of shape (rows, columns, 3)");
    size_t bytes = (size_t)weft_size(photo);
    void *pixels = malloc(bytes);
    int status = !pixels                                                  ? fail(from, strerror(errno))
                 : weft_to_host(cartoon(photo), pixels, bytes) != WEFT_OK ? fail(from, weft_last_error())
                 : !write_ppm(to, weft_shape(photo), pixels, bytes)       ? fail(to, strerror(errno))
                                                                          : EXIT_SUCCESS;
    free(pixels);
    if (status == EXIT_SUCCESS)
        printf("backend: %s\npicture: %s\n", weft_device_backend(weft_device_of(photo)), to);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3 || argv[1][0] == '-' || argv[2][0] == '-') {
        fputs("usage: cartoon PHOTO.npy OUT.ppm\n", stderr);
        return EXIT_FAILURE;
    }
    weft_scope scope = weft_scope_begin();
    int status = convert(argv[1], argv[2]);
    weft_scope_end(scope);
    return status;
}
