/* Waves pass through two slits and interfere. Weft steps the wave equation and writes the water's height into an OpenGL
 * texture, which a shader lights and colours. Six frames are drawn side by side, and saved as one picture.
 *
 * It exits with status 2 if there is no OpenGL. With a window, only the context and the place of each frame would
 * differ.
 */
#include "headless_gl.h"

#include <math.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { SIDE = 320, COLUMNS = 3, ROWS = 2, STEPS_A_FRAME = 90, WALL = 70, SLIT = 10, SLIT_SPACING = 64, BEACH = 24 };

/* The square of the distance in cells that a wave goes in a step, and the source's radians a step. */
static const double speed_squared = 0.36, frequency = 0.22;

typedef struct tank {
    weft_array *height, *earlier_height;
    weft_array *retained; /* the share of its height that a cell keeps: 0 in a wall, and below 1 near the rim */
    weft_array *source;   /* 1 where the waves are made */
} tank;

static weft_array *times(double factor, const weft_array *a) { return weft_mul(weft_scalar(factor), a); }
static weft_array *distance(const weft_array *a, double to) { return weft_abs(weft_sub(a, weft_scalar(to))); }
static weft_array *below(const weft_array *a, double limit) { return weft_less(a, weft_scalar(limit)); }

static tank fill_tank(void) {
    weft_array *x = weft_arange(0, SIDE, 1, WEFT_F32), *y = weft_reshape(x, WEFT_DIMS(SIDE, 1));
    weft_array *across = distance(y, SIDE / 2.0), *outward = weft_maximum(across, distance(x, SIDE / 2.0));
    weft_array *up_the_beach = weft_maximum(weft_sub(outward, weft_scalar(SIDE / 2.0 - BEACH)), weft_scalar(0));
    weft_array *in_slit = below(distance(across, SLIT_SPACING / 2.0), SLIT / 2.0);
    weft_array *in_wall = weft_logical_and(below(distance(x, WALL), 3), weft_logical_not(in_slit));
    weft_array *in_water = weft_logical_and(below(outward, SIDE / 2.0 - 1), weft_logical_not(in_wall));
    weft_array *retained = weft_sub(weft_scalar(1), times(0.1 / (BEACH * BEACH), weft_square(up_the_beach)));
    return (tank){weft_zeros(WEFT_F32, WEFT_DIMS(SIDE, SIDE)), weft_zeros(WEFT_F32, WEFT_DIMS(SIDE, SIDE)),
                  weft_where(in_water, retained, weft_scalar(0)), weft_astype(below(distance(x, BEACH), 1), WEFT_F32)};
}

static weft_status advance(const tank *water, int step) {
    weft_scope scope = weft_scope_begin();
    weft_array *laplacian = times(-4, water->height);
    for (int axis = 0; axis < 2; axis++)
        for (int shift = -1; shift <= 1; shift += 2)
            laplacian = weft_add(laplacian, weft_roll(water->height, WEFT_DIMS(shift), WEFT_DIMS(axis)));
    weft_array *force = weft_add(times(speed_squared, laplacian), times(0.25 * sin(frequency * step), water->source));
    weft_array *next = weft_add(weft_sub(times(2, water->height), water->earlier_height), force);
    weft_status status = weft_set(water->earlier_height, weft_mul(water->retained, water->height));
    if (status == WEFT_OK)
        status = weft_set(water->height, weft_mul(water->retained, next));
    if (status == WEFT_OK) /* one kernel for both */
        status = weft_eval_many((const weft_array *[]){water->height, water->earlier_height}, 2);
    weft_scope_end(scope);
    return status;
}

#define SHADER(...) "#version 330 core\n" #__VA_ARGS__

/* clang-format off */
/* One triangle that covers the viewport. */
static const char *const vertex_shader = SHADER(
    out vec2 place;
    void main() {
        place = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
        gl_Position = vec4(2 * place - 1, 0, 1);
    });

static const char *const fragment_shader = SHADER(
    uniform sampler2D heights;
    in vec2 place;
    out vec4 colour;
    void main() {
        float height = texture(heights, place).r;
        vec3 normal = normalize(vec3(-6 * dFdx(height), -6 * dFdy(height), 1));
        vec3 water = mix(vec3(0.0, 0.1, 0.35), vec3(0.45, 0.9, 1.0), 0.5 + 0.5 * tanh(2.5 * height));
        float light = 0.55 + 0.55 * dot(normal, normalize(vec3(-1, 1, 2)));
        colour = vec4(height > 50 ? vec3(0.95, 0.75, 0.35) : light * water, 1);
    });
/* clang-format on */

static void attach_shader(GLuint program, GLenum stage, const char *text) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* Sets up a framebuffer and the shaders, and returns the texture that they read. */
static GLuint prepare_drawing(void) {
    GLuint program = glCreateProgram(), vertices, framebuffer, picture, heights;
    attach_shader(program, GL_VERTEX_SHADER, vertex_shader);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    glUseProgram(program);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);

    glGenRenderbuffers(1, &picture);
    glBindRenderbuffer(GL_RENDERBUFFER, picture);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, COLUMNS * SIDE, ROWS * SIDE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);

    glGenTextures(1, &heights);
    glBindTexture(GL_TEXTURE_2D, heights);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, SIDE, SIDE, 0, GL_RED, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    return heights;
}

static weft_status draw(const tank *water, weft_gl_object *heights, int frame) {
    weft_scope scope = weft_scope_begin();
    weft_array *with_wall = weft_where(below(water->retained, 0.5), weft_scalar(100), water->height);
    weft_status status = weft_gl_write_texture(heights, with_wall);
    weft_scope_end(scope);
    glViewport(frame % COLUMNS * SIDE, frame / COLUMNS * SIDE, SIDE, SIDE);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return status;
}

static weft_status save_picture(const char *path) {
    static uint8_t pixels[ROWS * SIDE][COLUMNS * SIDE][3];
    glReadPixels(0, 0, COLUMNS * SIDE, ROWS * SIDE, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    GLenum error = glGetError();
    if (error != GL_NO_ERROR)
        return weft_set_error(WEFT_ERROR_DEVICE, error == GL_CONTEXT_LOST ? "the OpenGL driver reset the context"
                                                                          : "OpenGL failed to draw");
    return weft_save_image(path, weft_from_host(pixels, WEFT_U8, WEFT_DIMS(ROWS * SIDE, COLUMNS * SIDE, 3)), 100);
}

static weft_status simulate(weft_device *device, const char *path) {
    weft_gl_object *heights = weft_gl_register_texture(device, prepare_drawing());
    if (!heights)
        return weft_last_status();
    weft_scope scope = weft_scope_begin();
    tank water = fill_tank();
    weft_status status = weft_eval_many((const weft_array *[]){water.retained, water.source}, 2);
    for (int step = 1; step <= COLUMNS * ROWS * STEPS_A_FRAME && status == WEFT_OK; step++)
        if ((status = advance(&water, step)) == WEFT_OK && step % STEPS_A_FRAME == 0)
            status = draw(&water, heights, step / STEPS_A_FRAME - 1);
    weft_stats stats = {.size = sizeof stats};
    if (status == WEFT_OK && (status = save_picture(path)) == WEFT_OK && weft_device_stats(device, &stats) == WEFT_OK)
        printf("backend: %s\nrenderer: %s\ndirect: %s\nbytes through the host: %llu\npicture: %s\n",
               weft_device_backend(device), glGetString(GL_RENDERER), weft_gl_is_direct(heights) ? "yes" : "no",
               (unsigned long long)stats.gl_host_bytes, path);
    weft_scope_end(scope);
    weft_gl_object_release(heights);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2 || argv[1][0] == '-') {
        fputs("usage: ripple_tank OUT.png\n", stderr);
        return EXIT_FAILURE;
    }
    if (!start_headless_gl()) {
        fputs("ripple_tank: EGL finds no driver with OpenGL 3.3\n", stderr);
        return 2;
    }
    const weft_device *usual = weft_current_device();
    weft_device *device = usual ? weft_gl_open_device(weft_device_backend(usual), weft_device_index(usual)) : NULL;
    weft_set_thread_device(device);
    bool succeeded = device && simulate(device, argv[1]) == WEFT_OK;
    if (!succeeded)
        fprintf(stderr, "ripple_tank: %s\n", weft_last_error());
    weft_device_close(weft_set_thread_device(NULL));
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
