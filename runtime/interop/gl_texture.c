/* OpenGL's 2-D textures: their formats, and copies of their pixels. */
#include "runtime/interop/gl_storage.h"

#include "runtime/base/error.h"

/* The internal formats with one type of channel, for 1 to 4 channels. */
static const struct family {
    uint8_t dtype;
    bool normalized;
    uint16_t formats[4];
} families[] = {
    {WEFT_U8, true, {0x8229, 0x822B, 0x8051, 0x8058}},   /* GL_R8 to GL_RGBA8 */
    {WEFT_U8, true, {0x1903, 0x8227, 0x1907, 0x1908}},   /* GL_RED to GL_RGBA */
    {WEFT_U8, true, {0x8FBD, 0x8FBE, 0x8C41, 0x8C43}},   /* GL_SR8_EXT to GL_SRGB8_ALPHA8 */
    {WEFT_U16, true, {0x822A, 0x822C, 0x8054, 0x805B}},  /* GL_R16 */
    {WEFT_I8, true, {0x8F94, 0x8F95, 0x8F96, 0x8F97}},   /* GL_R8_SNORM */
    {WEFT_I16, true, {0x8F98, 0x8F99, 0x8F9A, 0x8F9B}},  /* GL_R16_SNORM */
    {WEFT_F16, false, {0x822D, 0x822F, 0x881B, 0x881A}}, /* GL_R16F */
    {WEFT_F32, false, {0x822E, 0x8230, 0x8815, 0x8814}}, /* GL_R32F */
    {WEFT_I8, false, {0x8231, 0x8237, 0x8D8F, 0x8D8E}},  /* GL_R8I */
    {WEFT_U8, false, {0x8232, 0x8238, 0x8D7D, 0x8D7C}},  /* GL_R8UI */
    {WEFT_I16, false, {0x8233, 0x8239, 0x8D89, 0x8D88}}, /* GL_R16I */
    {WEFT_U16, false, {0x8234, 0x823A, 0x8D77, 0x8D76}}, /* GL_R16UI */
    {WEFT_I32, false, {0x8235, 0x823B, 0x8D83, 0x8D82}}, /* GL_R32I */
    {WEFT_U32, false, {0x8236, 0x823C, 0x8D71, 0x8D70}}, /* GL_R32UI */
};

static bool find_format(int32_t internal_format, weft_texture_format *format) {
    for (const struct family *family = families; family < families + sizeof families / sizeof *families; family++)
        for (uint32_t channels = 1; channels <= 4; channels++)
            if (family->formats[channels - 1] == internal_format) {
                *format = (weft_texture_format){family->dtype, channels, 2, family->normalized, {1, 1, 1}};
                return true;
            }
    return false;
}

/* Binds a texture to GL_TEXTURE_2D, unless it is of another kind. glBindTexture raises an error for such a one. From
 * OpenGL 4.4, glBindTextures binds it to its own target instead, so the other targets are put back afterwards. */
static bool bind_if_2d(const weft_gl *gl, uint32_t name) {
    /* Each target with the name of its binding: 1D, 3D, rectangle, cube map, buffer, multisample, and their arrays. */
    static const uint16_t others[][2] = {{0x0DE0, 0x8068}, {0x806F, 0x806A}, {0x84F5, 0x84F6}, {0x8513, 0x8514},
                                         {0x8C2A, 0x8C2C}, {0x9100, 0x9104}, {0x8C18, 0x8C1C}, {0x8C1A, 0x8C1D},
                                         {0x9009, 0x900A}, {0x9102, 0x9105}};
    enum { OTHERS = sizeof others / sizeof *others };
    if (!gl->BindTextures) {
        gl->BindTexture(GL_TEXTURE_2D, name);
        return (uint32_t)weft_gl_integer(gl, GL_TEXTURE_BINDING_2D) == name;
    }
    uint32_t earlier[OTHERS];
    for (int i = 0; i < OTHERS; i++)
        earlier[i] = (uint32_t)weft_gl_integer(gl, others[i][1]);
    gl->BindTextures((uint32_t)weft_gl_integer(gl, GL_ACTIVE_TEXTURE) - GL_TEXTURE0, 1, &name);
    bool is_2d = (uint32_t)weft_gl_integer(gl, GL_TEXTURE_BINDING_2D) == name;
    for (int i = 0; !is_2d && i < OTHERS; i++)
        gl->BindTexture(others[i][0], earlier[i]);
    return is_2d;
}

weft_status weft_gl_inspect_texture(const weft_gl *gl, uint32_t name, weft_gl_storage *storage) {
    if (!gl->IsTexture(name))
        return weft_fail(WEFT_ERROR_ARGUMENT, "the OpenGL context has no texture %u", name);
    uint32_t earlier = (uint32_t)weft_gl_integer(gl, GL_TEXTURE_BINDING_2D);
    if (!bind_if_2d(gl, name))
        return weft_fail(WEFT_ERROR_ARGUMENT, "OpenGL texture %u is not a GL_TEXTURE_2D", name);
    int32_t width = 0, height = 0, internal_format = 0, red_bits = 0;
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &height);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &internal_format);
    gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_SIZE, &red_bits);
    gl->BindTexture(GL_TEXTURE_2D, earlier);
    if (width == 0 || height == 0)
        return weft_fail(WEFT_ERROR_ARGUMENT, "OpenGL texture %u has no storage; call glTexImage2D first", name);
    weft_texture_format format;
    if (!find_format(internal_format, &format))
        return weft_fail(WEFT_ERROR_UNSUPPORTED,
                         "OpenGL texture %u has the internal format 0x%04X, which no element type matches", name,
                         (unsigned)internal_format);
    /* The driver chooses the storage of an unsized format, and may pack it. */
    if (format.dtype == WEFT_U8 && format.normalized && red_bits != 8)
        return weft_fail(
            WEFT_ERROR_UNSUPPORTED,
            "OpenGL texture %u is stored with %d bits of red, not 8; give it a sized format such as GL_RGBA8", name,
            (int)red_bits);
    format.extents[0] = (uint64_t)width;
    format.extents[1] = (uint64_t)height;
    size_t bytes = (size_t)width * (size_t)height * format.channels * weft_dtype_size(format.dtype);
    *storage = (weft_gl_storage){name, bytes, format};
    return WEFT_OK;
}

/* The state that says where and how pixels lie outside a texture, and what is done to them on the way. */
enum { STORE_MODES = 5, TRANSFER_MODES = 9 };
typedef struct pixel_store {
    int32_t buffer, modes[STORE_MODES];
    float transfer_modes[TRANSFER_MODES];
} pixel_store;

/* Puts `store` in force for one direction, and returns what was. */
static pixel_store swap_pixel_store(const weft_gl *gl, bool to_gl, pixel_store store) {
    /* GL_PIXEL_PACK_BUFFER and its binding; then GL_PACK_ALIGNMENT, _SWAP_BYTES, _ROW_LENGTH, _SKIP_ROWS and
     * _SKIP_PIXELS. The second row has the same for unpacking. */
    static const struct direction {
        uint16_t target, binding, modes[STORE_MODES];
    } directions[] = {{0x88EB, 0x88ED, {0x0D05, 0x0D00, 0x0D02, 0x0D03, 0x0D04}},
                      {0x88EC, 0x88EF, {0x0CF5, 0x0CF0, 0x0CF2, 0x0CF3, 0x0CF4}}};
    /* GL_RED_SCALE to GL_ALPHA_SCALE, the four biases, and GL_MAP_COLOR. */
    static const uint16_t transfer_modes[TRANSFER_MODES] = {0x0D14, 0x0D18, 0x0D1A, 0x0D1C, 0x0D15,
                                                            0x0D19, 0x0D1B, 0x0D1D, 0x0D10};
    const struct direction *names = &directions[to_gl];
    pixel_store earlier = {.buffer = weft_gl_integer(gl, names->binding)};
    gl->BindBuffer(names->target, (uint32_t)store.buffer);
    for (int i = 0; i < STORE_MODES; i++) {
        earlier.modes[i] = weft_gl_integer(gl, names->modes[i]);
        gl->PixelStorei(names->modes[i], store.modes[i]);
    }
    for (int i = 0; gl->PixelTransferf && i < TRANSFER_MODES; i++) {
        gl->GetFloatv(transfer_modes[i], &earlier.transfer_modes[i]);
        gl->PixelTransferf(transfer_modes[i], store.transfer_modes[i]);
    }
    return earlier;
}

void weft_gl_copy_pixels(const weft_gl *gl, const weft_gl_storage *texture, const weft_gl_transfer *transfer) {
    /* GL_RED to GL_RGBA, and GL_RED_INTEGER to GL_RGBA_INTEGER; then GL_BYTE and the other types. */
    static const uint16_t layouts[2][4] = {{0x1903, 0x8227, 0x1907, 0x1908}, {0x8D94, 0x8228, 0x8D98, 0x8D99}};
    static const uint16_t types[WEFT_DTYPE_END] = {
        [WEFT_I8] = 0x1400,  [WEFT_U8] = 0x1401,  [WEFT_I16] = 0x1402, [WEFT_U16] = 0x1403,
        [WEFT_I32] = 0x1404, [WEFT_U32] = 0x1405, [WEFT_F32] = 0x1406, [WEFT_F16] = 0x140B};
    const pixel_store plain = {(int32_t)transfer->staging, {1}, {1, 1, 1, 1}};
    const weft_texture_format *format = &texture->format;
    bool is_integer = !format->normalized && weft_dtype_kind(format->dtype) != WEFT_KIND_REAL;
    uint32_t layout = layouts[is_integer][format->channels - 1], type = types[format->dtype];

    uint32_t earlier = (uint32_t)weft_gl_integer(gl, GL_TEXTURE_BINDING_2D);
    pixel_store callers = swap_pixel_store(gl, transfer->to_object, plain);
    gl->BindTexture(GL_TEXTURE_2D, texture->name);
    if (transfer->to_object)
        gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (int32_t)format->extents[0], (int32_t)format->extents[1], layout,
                          type, transfer->data);
    else
        gl->GetTexImage(GL_TEXTURE_2D, 0, layout, type, transfer->data);
    gl->BindTexture(GL_TEXTURE_2D, earlier);
    swap_pixel_store(gl, transfer->to_object, callers);
}
