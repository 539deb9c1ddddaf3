/* Arrays go to OpenGL and come back, directly or by a counted copy. OpenGL's own functions tell what it holds. */
#include "tests/opengl/objects.h"

#include <stdlib.h>

static void a_buffer_is_written_and_read_at_any_offset(void **state) {
    (void)state;
    GLuint name = make_buffer(6 * sizeof(float), (float[]){1, 2, 3, 4, 5, 6});
    weft_gl_object *buffer = register_buffer(name);
    assert_ok(weft_gl_write_buffer(buffer, VECTOR(WEFT_F32, 20, 30), sizeof(float)));
    assert_ok(weft_gl_write_buffer(buffer, weft_zeros(WEFT_F32, WEFT_DIMS(0, 3)), 6 * sizeof(float)));
    assert_buffer_holds(name, (float[]){1, 20, 30, 4, 5, 6}, 6 * sizeof(float));

    weft_array *tail = weft_gl_read_buffer(buffer, 2 * sizeof(float), WEFT_F32, WEFT_DIMS(2, 2));
    glBufferSubData(GL_ARRAY_BUFFER, 0, 12, (uint8_t[12]){9, 0, 7, 255});
    assert_shape(tail, WEFT_DIMS(2, 2));
    assert_values(tail, 30, 4, 5, 6);
    assert_values(weft_gl_read_buffer(buffer, 1, WEFT_U16, WEFT_DIMS(2)), 7 * 256, 255);
    assert_values(weft_astype(weft_gl_read_buffer(buffer, 0, WEFT_BOOL, WEFT_DIMS(4)), WEFT_U8), 1, 0, 1, 1);
    assert_shape(weft_gl_read_buffer(buffer, 0, WEFT_F32, WEFT_DIMS(0, 2)), WEFT_DIMS(0, 2));

    assert_ok(weft_gl_write_buffer(buffer, weft_scalar_int(-2), 0));
    assert_buffer_holds(name, &(int64_t){-2}, sizeof(int64_t));
}

static void an_array_arrives_in_row_major_order_whatever_its_form(void **state) {
    (void)state;
    for (test_form form = 0; form < FORM_COUNT; form++) {
        const float wanted[] = {form, 1, 2, 3, 4, 5};
        const double values[] = {form, 1, 2, 3, 4, 5};
        GLuint name = make_buffer(sizeof wanted, NULL);
        assert_ok(
            weft_gl_write_buffer(register_buffer(name), test_in_form(form, WEFT_F32, WEFT_DIMS(2, 3), values), 0));
        assert_buffer_holds(name, wanted, sizeof wanted);
        weft_gl_object *texture = register_texture(make_texture(GL_R32F, 2, 3));
        assert_ok(weft_gl_write_texture(texture, test_in_form(form, WEFT_F32, WEFT_DIMS(2, 3, 1), values)));
        assert_texture_holds(GL_RED, GL_FLOAT, wanted, sizeof wanted);
    }
}

static void storage_that_refuses_data_from_the_host_is_written_too(void **state) {
    (void)state;
    if (gl_version() < 44)
        skip();
    GLuint name = make_buffer(0, NULL);
    glBufferStorage(GL_ARRAY_BUFFER, 4, (uint8_t[]){1, 2, 3, 4}, 0);
    assert_ok(weft_gl_write_buffer(register_buffer(name), VECTOR(WEFT_U8, 8, 9), 1));
    assert_buffer_holds(name, (uint8_t[]){1, 8, 9, 4}, 4);
}

static const struct family {
    weft_dtype dtype;
    GLenum type, formats[4];
    bool is_integer;
} families[] = {
#define FORMATS(ending) \
    { GL_R##ending, GL_RG##ending, GL_RGB##ending, GL_RGBA##ending }
    {WEFT_U8, GL_UNSIGNED_BYTE, FORMATS(8), false},
    {WEFT_U16, GL_UNSIGNED_SHORT, FORMATS(16), false},
    {WEFT_U8, GL_UNSIGNED_BYTE, {0, 0, GL_SRGB8, GL_SRGB8_ALPHA8}, false},
    {WEFT_I8, GL_BYTE, FORMATS(8_SNORM), false},
    {WEFT_I16, GL_SHORT, FORMATS(16_SNORM), false},
    {WEFT_F16, GL_HALF_FLOAT, FORMATS(16F), false},
    {WEFT_F32, GL_FLOAT, FORMATS(32F), false},
    {WEFT_I8, GL_BYTE, FORMATS(8I), true},
    {WEFT_U8, GL_UNSIGNED_BYTE, FORMATS(8UI), true},
    {WEFT_I16, GL_SHORT, FORMATS(16I), true},
    {WEFT_U16, GL_UNSIGNED_SHORT, FORMATS(16UI), true},
    {WEFT_I32, GL_INT, FORMATS(32I), true},
    {WEFT_U32, GL_UNSIGNED_INT, FORMATS(32UI), true},
};

/* The width is odd, so that rows break OpenGL's default alignment. No byte makes a real infinite or subnormal. */
static void check_format(const struct family *family, int channels) {
    static const GLenum layouts[2][4] = {{GL_RED, GL_RG, GL_RGB, GL_RGBA},
                                         {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}};
    enum { HEIGHT = 3, WIDTH = 5 };
    uint8_t data[HEIGHT * WIDTH * 4 * 4 + 1];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)(8 + i * 7 % 101 + (i % 3 ? 0 : 128));
    size_t bytes = HEIGHT * WIDTH * (size_t)channels * weft_dtype_size(family->dtype);
    GLenum layout = layouts[family->is_integer][channels - 1];
    weft_dims shape = {channels == 1 ? 2 : 3, (int64_t[]){HEIGHT, WIDTH, channels}};

    weft_gl_object *texture = register_texture(make_texture(family->formats[channels - 1], HEIGHT, WIDTH));
    if (must_be_direct())
        assert_true(weft_gl_is_direct(texture));
    assert_ok(weft_gl_write_texture(texture, weft_from_host(data, family->dtype, shape)));
    assert_texture_holds(layout, family->type, data, bytes);

    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, layout, family->type, memmove(data, data + 1, bytes));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    weft_array *pixels = weft_gl_read_texture(texture);
    assert_shape(pixels, shape);
    assert_int_equal(weft_dtype_of(pixels), family->dtype);
    assert_array_holds(pixels, data, bytes);
}

static void each_format_of_texture_is_written_and_read(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (int channels = 1; channels <= 4; channels++)
            if (families[i].formats[channels - 1])
                check_format(&families[i], channels);
}

/* It lacks the mipmaps that its default filter needs, so it is incomplete. */
static void a_texture_with_an_unsized_format_and_no_filter_works(void **state) {
    (void)state;
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    assert_ok(weft_gl_write_texture(register_texture(name), test_counting(WEFT_U8, WEFT_DIMS(1, 2, 4))));
    assert_texture_holds(GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7}, 8);
}

/* Nothing waits until the end. In each round OpenGL clears the texture and keeps a pixel of what Weft makes of that. */
static void copies_keep_their_place_among_the_commands_of_both(void **state) {
    (void)state;
    enum { SIDE = 256, ROUNDS = 6 };
    GLuint name = make_texture(GL_R32F, SIDE, SIDE), framebuffer;
    weft_gl_object *texture = register_texture(name);
    GLuint kept = make_buffer(ROUNDS * sizeof(float), NULL);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, kept);
    float wanted[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        glClearBufferfv(GL_COLOR, 0, (float[4]){(float)round + 1});
        weft_array *pixels = weft_gl_read_texture(texture);
        assert_ok(weft_gl_write_texture(texture, weft_add(pixels, pixels)));
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset in place of the pointer */
        glReadPixels(SIDE - 1, SIDE - 1, 1, 1, GL_RED, GL_FLOAT, (void *)(round * sizeof(float)));
        wanted[round] = 2 * ((float)round + 1);
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glDeleteFramebuffers(1, &framebuffer);
    assert_buffer_holds(kept, wanted, sizeof wanted);
}

static void a_copy_is_direct_or_else_counted(void **state) {
    (void)state;
    weft_array *pixels = test_counting(WEFT_F32, WEFT_DIMS(4, 8, 4));
    size_t bytes = 4 * 8 * 4 * sizeof(float);
    weft_gl_object *buffer = register_buffer(make_buffer(bytes, NULL));
    weft_gl_object *texture = register_texture(make_texture(GL_RGBA32F, 4, 8));
    uint64_t copies = 2 * !weft_gl_is_direct(buffer) + 2 * !weft_gl_is_direct(texture);
    printf("%s: %d of 4 copies go through the host\n", weft_device_backend(weft_current_device()), (int)copies);
    if (must_be_direct())
        assert_int_equal(copies, 0);

    weft_profile *profile = weft_profile_start();
    assert_ok(weft_gl_write_buffer(buffer, pixels, 0));
    assert_ok(weft_gl_write_texture(texture, weft_gl_read_buffer(buffer, 0, WEFT_F32, weft_shape(pixels))));
    assert_non_null(weft_gl_read_texture(texture));
    char *report = weft_profile_report(profile);
    weft_profile_release(profile);
    assert_int_equal(test_stats().gl_host_bytes, copies * bytes);
    assert_int_equal(test_stats().fallbacks, backend_is("cpu") ? 0 : copies);
    assert_true(strstr(report, "a copy to OpenGL") && strstr(report, "a copy from OpenGL"));
    free(report);
}

static void the_setting_fallback_can_forbid_a_copy_that_leaves_the_device(void **state) {
    (void)state;
    test_use_queue("runtime", "fallback", "error");
    weft_gl_object *texture = register_texture(make_texture(GL_RGB8, 1, 1));
    weft_status status = weft_gl_write_texture(texture, test_counting(WEFT_U8, WEFT_DIMS(1, 1, 3)));
    if (backend_is("cpu") || weft_gl_is_direct(texture)) {
        assert_ok(status);
    } else {
        assert_error(status, WEFT_ERROR_FALLBACK, "a copy to OpenGL");
        assert_error(!weft_gl_read_texture(texture), WEFT_ERROR_FALLBACK, "a copy from OpenGL");
        assert_int_equal(test_stats().gl_host_bytes, 0);
    }
    use_gl_queue("error");
    if (must_be_direct())
        assert_ok(weft_gl_write_buffer(register_buffer(make_buffer(1, NULL)), VECTOR(WEFT_U8, 1), 0));
}

static void a_copy_uses_the_storage_that_an_object_has_now(void **state) {
    (void)state;
    enum { MOST = 20000 };
    static int32_t counted[MOST];
    for (int i = 0; i < MOST; i++)
        counted[i] = i;
    GLuint name = make_buffer(8, NULL), texture_name;
    glGenTextures(1, &texture_name);
    glBindTexture(GL_TEXTURE_2D, texture_name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 1, 1, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    weft_gl_object *buffer = register_buffer(name), *texture = register_texture(texture_name);
    const int counts[] = {2, 2, MOST / 4, MOST, MOST, 6};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        size_t bytes = (size_t)counts[i] * sizeof *counted;
        glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, NULL, GL_DYNAMIC_DRAW);
        assert_ok(weft_gl_write_buffer(buffer, test_counting(WEFT_I32, WEFT_DIMS(counts[i])), 0));
        assert_buffer_holds(name, counted, bytes);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R32I, counts[i] / 2, 2, 0, GL_RED_INTEGER, GL_INT, counted);
        assert_array_holds(weft_gl_read_texture(texture), counted, bytes);
    }
}

static int count_buffers_and_shaders(void) {
    int count = 0;
    for (GLuint name = 1; name < 1000; name++)
        count += glIsBuffer(name) + glIsShader(name);
    return count;
}

/* A garbage collector releases objects on a thread of its own. */
static void objects_that_are_released_away_from_their_context_leave_nothing_behind(void **state) {
    (void)state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    GLuint name = make_buffer(1, NULL);
    int before = count_buffers_and_shaders();
    for (int round = 0; round < 20; round++) {
        weft_gl_object *buffer = weft_gl_register_buffer(weft_current_device(), name);
        assert_ok(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, round), 0));
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        weft_gl_object_release(buffer);
        assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    }
    assert_in_range(count_buffers_and_shaders(), before, before + 2);
    weft_gl_object_release(weft_gl_register_buffer(weft_current_device(), name));
    assert_int_equal(count_buffers_and_shaders(), before);
}

static void the_scales_of_a_compatibility_profile_are_neither_used_nor_changed(void **state) {
    (void)state;
    enum { RED_SCALE = 0x0D14 };
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext core = eglGetCurrentContext();
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 2,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                                 EGL_NONE};
    EGLContext old = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!old)
        skip();
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, old));
    void (*set_transfer)(GLenum, GLfloat) = (void (*)(GLenum, GLfloat))eglGetProcAddress("glPixelTransferf");
    set_transfer(RED_SCALE, 0.5F);
    weft_gl_object *texture = weft_gl_register_texture(weft_current_device(), make_texture(GL_R32F, 1, 1));
    assert_ok(weft_gl_write_texture(texture, ARRAY(WEFT_F32, WEFT_DIMS(1, 1), 0.75)));
    assert_values(weft_gl_read_texture(texture), 0.75);
    GLfloat scale = 0;
    glGetFloatv(RED_SCALE, &scale);
    assert_true(scale == 0.5F && glGetError() == GL_NO_ERROR);
    weft_gl_object_release(texture);
    eglDestroyContext(display, old);
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, core));
}

static void an_ordinary_queue_shares_on_cuda_and_copies_elsewhere(void **state) {
    (void)state;
    test_use_queue("runtime", "fallback", "allow");
    GLuint name = make_buffer(2, NULL);
    weft_set_error(WEFT_ERROR_FILE, "an earlier error");
    weft_gl_object *buffer = register_buffer(name);
    assert_error(true, WEFT_ERROR_FILE, "an earlier error");
    assert_int_equal(weft_gl_is_direct(buffer), backend_is("cuda") && must_be_direct());
    assert_ok(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 4, 2), 0));
    assert_buffer_holds(name, (uint8_t[]){4, 2}, 2);
}

static void an_adopted_opencl_context_shares_if_it_was_made_to(void **state) {
    (void)state;
    if (!backend_is("opencl"))
        skip();
    bool shares = weft_gl_is_direct(register_buffer(make_buffer(1, NULL)));
    weft_native_device native;
    assert_ok(weft_device_native(weft_current_device(), &native));
    native.queue = NULL;
    assert_ok(weft_configure("runtime", "fallback", "allow"));
    weft_device_close(weft_set_thread_device(weft_device_adopt("opencl", &native)));
    assert_ok(weft_configure("runtime", "fallback", NULL));
    GLuint name = make_buffer(2, NULL);
    weft_gl_object *buffer = register_buffer(name);
    assert_int_equal(weft_gl_is_direct(buffer), shares);
    assert_ok(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 4, 2), 0));
    assert_buffer_holds(name, (uint8_t[]){4, 2}, 2);
}

static void the_callers_state_is_neither_used_nor_changed(void **state) {
    (void)state;
    static const GLenum modes[] = {GL_PACK_ALIGNMENT,     GL_PACK_ROW_LENGTH,    GL_PACK_SKIP_ROWS,
                                   GL_PACK_SKIP_PIXELS,   GL_UNPACK_ALIGNMENT,   GL_UNPACK_ROW_LENGTH,
                                   GL_UNPACK_SKIP_ROWS,   GL_UNPACK_SKIP_PIXELS, GL_PACK_SKIP_IMAGES,
                                   GL_UNPACK_SKIP_IMAGES, GL_PACK_SWAP_BYTES,    GL_UNPACK_SWAP_BYTES};
    static const GLenum targets[][2] = {{GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                        {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
                                        {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
                                        {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
                                        {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING}};
    enum { MODES = sizeof modes / sizeof *modes, TARGETS = sizeof targets / sizeof *targets };
    glActiveTexture(GL_TEXTURE3);
    GLuint buffer_name = make_buffer(12, NULL), texture_name = make_texture(GL_R16, 2, 3);
    GLuint other_buffer = make_buffer(4096, NULL), other_texture = make_texture(GL_R8, 1, 1);
    GLint defaults[MODES], chosen[MODES], found;
    for (int i = 0; i < MODES; i++) {
        glGetIntegerv(modes[i], &defaults[i]);
        glPixelStorei(modes[i], 8);
        glGetIntegerv(modes[i], &chosen[i]);
    }
    for (int i = 0; i < TARGETS; i++)
        glBindBuffer(targets[i][0], other_buffer);
    glEnable(GL_RGBA); /* leaves GL_INVALID_ENUM pending */

    weft_gl_object *buffer = register_buffer(buffer_name), *texture = register_texture(texture_name);
    assert_ok(weft_gl_write_buffer(buffer, test_counting(WEFT_U16, WEFT_DIMS(6)), 0));
    assert_ok(weft_gl_write_texture(texture, weft_gl_read_buffer(buffer, 0, WEFT_U16, WEFT_DIMS(2, 3))));
    assert_values(weft_gl_read_texture(texture), 0, 1, 2, 3, 4, 5);

    bool is_kept = true;
    for (int i = 0; i < MODES; i++) {
        glGetIntegerv(modes[i], &found);
        is_kept &= found == chosen[i];
        glPixelStorei(modes[i], defaults[i]);
    }
    for (int i = 0; i < TARGETS; i++) {
        glGetIntegerv(targets[i][1], &found);
        is_kept &= found == (GLint)other_buffer;
        glBindBuffer(targets[i][0], 0);
    }
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    assert_true(is_kept);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &found);
    assert_int_equal(found, other_texture);
    glBindTexture(GL_TEXTURE_2D, texture_name);
    assert_texture_holds(GL_RED, GL_UNSIGNED_SHORT, (uint16_t[]){0, 1, 2, 3, 4, 5}, 12);
}

int main(void) {
    require_gl(start_headless_gl());
    const struct CMUnitTest tests[] = {
        GL_TEST(a_copy_is_direct_or_else_counted),
        GL_TEST(a_buffer_is_written_and_read_at_any_offset),
        GL_TEST(an_array_arrives_in_row_major_order_whatever_its_form),
        GL_TEST(storage_that_refuses_data_from_the_host_is_written_too),
        GL_TEST(each_format_of_texture_is_written_and_read),
        GL_TEST(a_texture_with_an_unsized_format_and_no_filter_works),
        GL_TEST(copies_keep_their_place_among_the_commands_of_both),
        GL_TEST(the_setting_fallback_can_forbid_a_copy_that_leaves_the_device),
        GL_TEST(a_copy_uses_the_storage_that_an_object_has_now),
        GL_TEST(objects_that_are_released_away_from_their_context_leave_nothing_behind),
        GL_TEST(the_scales_of_a_compatibility_profile_are_neither_used_nor_changed),
        GL_TEST(an_ordinary_queue_shares_on_cuda_and_copies_elsewhere),
        GL_TEST(an_adopted_opencl_context_shares_if_it_was_made_to),
        GL_TEST(the_callers_state_is_neither_used_nor_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
