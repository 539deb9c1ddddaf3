package weft;

import java.lang.foreign.MemorySegment;
import weft.ffi.C;

/** A sparse matrix, which never changes. No scope owns it. */
public final class Sparse extends SparseMethods {
    Sparse(MemorySegment address) { super(new Handle("sparse matrix", address, C::weft_sparse_release)); }
}
