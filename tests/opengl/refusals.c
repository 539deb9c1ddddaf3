/* What cannot be shared with OpenGL is a named error, which changes nothing. */
#include "runtime/interop/gl_object.h" /* first, since OpenGL's headers make macros of its constants */

#include "tests/opengl/objects.h"

#define assert_refused(failed, text) assert_error(failed, WEFT_ERROR_ARGUMENT, text)

static void make_current(EGLDisplay display, EGLContext context) {
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

static void a_name_must_be_an_object_with_storage(void **state) {
    (void)state;
    weft_device *device = weft_current_device();
    assert_refused(!weft_gl_register_buffer(device, 0), "no buffer 0");
    assert_refused(!weft_gl_register_buffer(device, 9999), "no buffer 9999");
    assert_refused(!weft_gl_register_texture(device, 9999), "no texture 9999");
    assert_refused(!weft_gl_register_buffer(device, make_buffer(0, NULL)), "no storage");
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    assert_refused(!weft_gl_register_texture(device, name), "no storage");
    assert_error(!weft_gl_register_texture(device, make_texture(GL_RGB10_A2, 2, 2)), WEFT_ERROR_UNSUPPORTED, "0x8059");
}

static void an_unsized_texture_is_refused_or_else_keeps_every_bit(void **state) {
    (void)state;
    const GLenum packings[] = {GL_UNSIGNED_SHORT_4_4_4_4, GL_UNSIGNED_INT_2_10_10_10_REV};
    for (size_t i = 0; i < sizeof packings / sizeof *packings; i++) {
        GLuint name;
        glGenTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, packings[i], NULL);
        weft_gl_object *texture = weft_gl_register_texture(weft_current_device(), name);
        if (!texture) {
            assert_int_equal(weft_last_status(), WEFT_ERROR_UNSUPPORTED);
            continue;
        }
        assert_ok(weft_gl_write_texture(texture, ARRAY(WEFT_U8, WEFT_DIMS(1, 1, 4), 1, 2, 100, 200)));
        assert_texture_holds(GL_RGBA, GL_UNSIGNED_BYTE, (const uint8_t[]){1, 2, 100, 200}, 4);
        weft_gl_object_release(texture);
    }
}

static void a_texture_must_be_two_dimensional(void **state) {
    (void)state;
    GLuint volumes[2];
    glGenTextures(2, volumes);
    glBindTexture(GL_TEXTURE_3D, volumes[0]);
    glBindTexture(GL_TEXTURE_3D, volumes[1]);
    assert_refused(!weft_gl_register_texture(weft_current_device(), volumes[0]), "not a GL_TEXTURE_2D");
    GLint bound;
    glGetIntegerv(GL_TEXTURE_BINDING_3D, &bound);
    assert_int_equal(bound, volumes[1]);
    assert_int_equal(glGetError(), gl_version() < 44 ? GL_INVALID_OPERATION : GL_NO_ERROR);
}

static void an_array_must_fit_a_buffer(void **state) {
    (void)state;
    GLuint name = make_buffer(4, "abcd");
    weft_gl_object *buffer = register_buffer(name);
    weft_array *pair = VECTOR(WEFT_U8, 1, 2);
    assert_error(weft_gl_write_buffer(buffer, pair, 3), WEFT_ERROR_SHAPE, "2 bytes at offset 3 do not fit in the 4");
    assert_error(weft_gl_write_buffer(buffer, pair, SIZE_MAX), WEFT_ERROR_SHAPE, "do not fit");
    assert_error(!weft_gl_read_buffer(buffer, 0, WEFT_F32, WEFT_DIMS(1LL << 50)), WEFT_ERROR_SHAPE, "do not fit");
    assert_error(!weft_gl_read_buffer(buffer, 0, WEFT_U8, WEFT_DIMS(-1)), WEFT_ERROR_SHAPE, "negative");
    assert_error(!weft_gl_read_buffer(buffer, 0, WEFT_AUTO, WEFT_DIMS(1)), WEFT_ERROR_TYPE, "not an element type");
    assert_refused(weft_gl_write_texture(buffer, pair), "is a buffer, not a texture");
    weft_array *astray = weft_take(pair, weft_add(VECTOR(WEFT_I64, 1), VECTOR(WEFT_I64, 1)), 0);
    assert_error(weft_gl_write_buffer(buffer, astray, 0), WEFT_ERROR_INDEX, "");
    assert_error(weft_gl_write_buffer(buffer, NULL, 0), WEFT_ERROR_INDEX, "");
    assert_error(weft_gl_write_buffer(NULL, pair, 0), WEFT_ERROR_INDEX, "");
    use_gl_queue("allow");
    assert_error(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 1), 0), WEFT_ERROR_MIXED_DEVICES, "");
    assert_buffer_holds(name, "abcd", 4);
}

static void pixels_must_have_the_shape_and_type_of_a_texture(void **state) {
    (void)state;
    weft_gl_object *texture = register_texture(make_texture(GL_RGBA8, 2, 3));
    const weft_dims shapes[] = {WEFT_DIMS(3, 2, 4),    WEFT_DIMS(2, 3),    WEFT_DIMS(2, 3, 3),
                                WEFT_DIMS(2, 3, 4, 1), WEFT_DIMS(0, 3, 4), WEFT_NO_DIMS};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        assert_error(weft_gl_write_texture(texture, weft_zeros(WEFT_U8, shapes[i])), WEFT_ERROR_SHAPE, "has (2, 3, 4)");
    assert_error(weft_gl_write_texture(texture, weft_zeros(WEFT_F32, WEFT_DIMS(2, 3, 4))), WEFT_ERROR_TYPE, "holds u8");
    assert_refused(!weft_gl_read_buffer(texture, 0, WEFT_U8, WEFT_DIMS(1)), "is a texture, not a buffer");
}

static void an_object_that_has_changed_is_noticed(void **state) {
    (void)state;
    GLuint name = make_buffer(8, NULL);
    weft_gl_object *buffer = register_buffer(name);
    weft_array *one = VECTOR(WEFT_U8, 1);
    assert_non_null(glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY));
    assert_refused(weft_gl_write_buffer(buffer, one, 0), "is mapped");
    glUnmapBuffer(GL_ARRAY_BUFFER);
    assert_ok(weft_gl_write_buffer(buffer, one, 0));
    glBufferData(GL_ARRAY_BUFFER, 4, NULL, GL_DYNAMIC_DRAW);
    assert_error(weft_gl_write_buffer(buffer, one, 6), WEFT_ERROR_SHAPE, "do not fit in the 4");
    glDeleteBuffers(1, &name);
    assert_refused(weft_gl_write_buffer(buffer, one, 0), "no buffer");

    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 4, 2, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    weft_gl_object *texture = register_texture(name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 2, 4, 0, GL_RED, GL_UNSIGNED_BYTE, NULL);
    assert_error(weft_gl_write_texture(texture, weft_zeros(WEFT_U8, WEFT_DIMS(2, 4))), WEFT_ERROR_SHAPE, "has (4, 2)");
}

static void an_object_is_used_only_in_its_own_context(void **state) {
    (void)state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext first = eglGetCurrentContext();
    GLuint name = make_buffer(1, NULL);
    weft_gl_object *buffer = register_buffer(name);
    make_current(display, EGL_NO_CONTEXT);
    assert_refused(!weft_gl_register_buffer(weft_current_device(), name), "no OpenGL context is current");
    assert_refused(!weft_gl_open_device("cpu", 0), "no OpenGL context is current");
    assert_refused(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 1), 0), "is not current");

    /* The queue was opened for the first context, where the second one's names mean other objects. */
    assert_true(start_gl_on(display));
    assert_refused(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 1), 0), "is not current");
    GLuint other_name = make_buffer(1, NULL);
    weft_gl_object *other = weft_gl_register_buffer(weft_current_device(), other_name);
    assert_ok(weft_gl_write_buffer(other, VECTOR(WEFT_U8, 2), 0));
    assert_buffer_holds(other_name, "\2", 1);
    weft_gl_object_release(other);

    eglDestroyContext(display, eglGetCurrentContext());
    make_current(display, first);
    assert_ok(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 3), 0));
    assert_buffer_holds(name, "\3", 1);
}

static void opengl_es_is_refused(void **state) {
    (void)state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext desktop = eglGetCurrentContext();
    eglBindAPI(EGL_OPENGL_ES_API);
    EGLContext embedded = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                           (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    if (embedded) {
        make_current(display, embedded);
        assert_error(!weft_gl_register_buffer(weft_current_device(), 1), WEFT_ERROR_UNSUPPORTED, "OpenGL ES");
        eglDestroyContext(display, embedded);
    }
    eglBindAPI(EGL_OPENGL_API);
    make_current(display, desktop);
    if (!embedded)
        skip();
}

static void an_object_can_be_released_after_its_context_has_gone(void **state) {
    (void)state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext first = eglGetCurrentContext();
    assert_true(start_gl_on(display));
    use_gl_queue("allow");
    weft_gl_object *texture = weft_gl_register_texture(weft_current_device(), make_texture(GL_R8, 1, 1));
    assert_ok(weft_gl_write_texture(texture, ARRAY(WEFT_U8, WEFT_DIMS(1, 1), 1)));
    eglDestroyContext(display, eglGetCurrentContext());
    make_current(display, EGL_NO_CONTEXT);
    assert_refused(!weft_gl_read_texture(texture), "is not current");
    weft_gl_object_release(texture);
    make_current(display, first);
    use_gl_queue("allow");
    assert_values(weft_gl_read_buffer(register_buffer(make_buffer(1, "\7")), 0, WEFT_U8, WEFT_DIMS(1)), 7);
}

/* Mesa soon gives a new context the address of an earlier one, and its first buffer has the same name. */
static void an_object_is_not_taken_for_one_of_a_later_context(void **state) {
    (void)state;
    enum { CONTEXTS = 12 };
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext first = eglGetCurrentContext();
    weft_device *host = weft_device_get("cpu", 0), *earlier = weft_set_thread_device(host);
    weft_gl_object *buffers[CONTEXTS];
    for (int i = 0; i < CONTEXTS; i++) {
        assert_true(start_gl_on(display));
        GLuint name = make_buffer(1, "\7");
        buffers[i] = weft_gl_register_buffer(host, name);
        for (int stale = 0; stale < i; stale++)
            assert_refused(weft_gl_write_buffer(buffers[stale], VECTOR(WEFT_U8, 1), 0), "is not current");
        assert_buffer_holds(name, "\7", 1);
        eglDestroyContext(display, eglGetCurrentContext());
        make_current(display, EGL_NO_CONTEXT);
    }
    make_current(display, first);
    weft_set_thread_device(earlier);
    for (int i = 0; i < CONTEXTS; i++)
        weft_gl_object_release(buffers[i]);
}

static int questions_before_reset;

/* No call makes a driver reset a context, so this stands in for glGetGraphicsResetStatus. It tells of the reset once.
 */
static uint32_t imitate_reset(void) { return questions_before_reset-- == 0 ? GL_GUILTY_CONTEXT_RESET : GL_NO_ERROR; }

static void a_reset_during_a_read_fails_it_and_all_later_copies_in_that_context(void **state) {
    (void)state;
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext first = eglGetCurrentContext();
    assert_true(start_gl_on(display));
    use_gl_queue("allow");
    GLuint name = make_buffer(1, "\7");
    weft_gl_object *buffer = weft_gl_register_buffer(weft_current_device(), name);
    assert_int_equal(buffer->link->gl.GetGraphicsResetStatus != NULL, gl_version() >= 45);
    buffer->link->gl.GetGraphicsResetStatus = imitate_reset;
    questions_before_reset = 1;
    assert_error(!weft_gl_read_buffer(buffer, 0, WEFT_U8, WEFT_DIMS(1)), WEFT_ERROR_DEVICE, "has reset");
    assert_error(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 1), 0), WEFT_ERROR_DEVICE, "has reset");
    weft_gl_object_release(buffer);

    use_gl_queue("allow");
    buffer = weft_gl_register_buffer(weft_current_device(), name);
    assert_error(weft_gl_write_buffer(buffer, VECTOR(WEFT_U8, 1), 0), WEFT_ERROR_DEVICE, "has reset");
    weft_gl_object_release(buffer);
    assert_buffer_holds(name, "\7", 1);
    assert_values(weft_negative(VECTOR(WEFT_I32, 2)), -2);

    eglDestroyContext(display, eglGetCurrentContext());
    make_current(display, first);
    use_gl_queue("allow");
    assert_values(weft_gl_read_buffer(register_buffer(make_buffer(1, "\7")), 0, WEFT_U8, WEFT_DIMS(1)), 7);
}

int main(void) {
    require_gl(start_headless_gl());
    const struct CMUnitTest tests[] = {
        GL_TEST(a_name_must_be_an_object_with_storage),
        GL_TEST(an_unsized_texture_is_refused_or_else_keeps_every_bit),
        GL_TEST(a_texture_must_be_two_dimensional),
        GL_TEST(an_array_must_fit_a_buffer),
        GL_TEST(pixels_must_have_the_shape_and_type_of_a_texture),
        GL_TEST(an_object_that_has_changed_is_noticed),
        GL_TEST(an_object_is_used_only_in_its_own_context),
        GL_TEST(opengl_es_is_refused),
        GL_TEST(an_object_can_be_released_after_its_context_has_gone),
        GL_TEST(an_object_is_not_taken_for_one_of_a_later_context),
        GL_TEST(a_reset_during_a_read_fails_it_and_all_later_copies_in_that_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
