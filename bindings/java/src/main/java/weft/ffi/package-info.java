/** The C API as it is, generated from its headers. */
package weft.ffi;
