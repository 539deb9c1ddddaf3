/* Fourier transforms. `form` and `norm` are positions in the stub's lists. */
#include "entries.h"

weft_array *py_fft(const py_fft_arguments *in) {
    static __typeof__(&weft_fft) const forms[] = {weft_fft, weft_ifft, weft_rfft, weft_irfft, weft_hfft, weft_ihfft};
    return forms[in->form](in->x, in->n, in->axis, (weft_fft_norm)in->norm);
}

weft_array *py_fftn(const py_fftn_arguments *in) {
    static __typeof__(&weft_fftn) const forms[] = {weft_fftn, weft_ifftn, weft_rfftn, weft_irfftn};
    return forms[in->form](in->x, in->s, in->axes, (weft_fft_norm)in->norm);
}

weft_array *py_fftfreq(const py_fftfreq_arguments *in) {
    return (in->half ? weft_rfftfreq : weft_fftfreq)(in->n, in->d, in->dtype);
}

weft_array *py_fftshift(const py_fftshift_arguments *in) {
    return (in->inverse ? weft_ifftshift : weft_fftshift)(in->x, in->axes);
}
