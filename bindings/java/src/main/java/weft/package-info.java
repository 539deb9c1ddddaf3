/**
 * Lazy arrays that run as fused kernels. Start at {@link weft.NDArray}, {@link weft.Ops} and {@link weft.Scope}.
 *
 * <p>A failure in the library is a {@link weft.WeftException}, and the use of a closed object an
 * {@link java.lang.IllegalStateException}. Generated methods carry the comments of the C functions that they call.
 */
package weft;
