package weft;

import weft.ffi.C;
import weft.ffi.Library;

/** A failure in the library. The message is the code's name in C, then the operation and the offending values. */
public final class WeftException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The number in C. */
    private final int code;

    WeftException(int code, String message) {
        super(Library.string(C.weft_status_name(code)) + ": " + message);
        this.code = code;
    }

    /** The kind of failure, or null if it is newer than this jar. */
    public Status status() { return Status.of(code); }
}
