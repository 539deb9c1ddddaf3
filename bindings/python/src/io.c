/* Arrays as files and as text. */
#include "entries.h"

weft_array *py_load(const py_load_arguments *in) { return weft_load_npy(in->file); }

weft_status py_save(const py_save_arguments *in) { return weft_save_npy(in->file, in->x); }

PyObject *py_format(const py_format_arguments *in) {
    const weft_array *array = py_read(in->x);
    py_detach(in->call);
    return py_give_text(in->call, weft_format(array));
}
