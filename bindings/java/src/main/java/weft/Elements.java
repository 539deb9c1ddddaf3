package weft;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** The elements of a NIO buffer, from its position to its limit. */
record Elements(DType dtype, ByteOrder order, MemorySegment bytes) {
    static Elements of(Buffer buffer) {
        MemorySegment bytes = MemorySegment.ofBuffer(buffer);
        return switch (buffer) {
            case ByteBuffer _ -> new Elements(DType.I8, ByteOrder.nativeOrder(), bytes);
            case ShortBuffer typed -> new Elements(DType.I16, typed.order(), bytes);
            case IntBuffer typed -> new Elements(DType.I32, typed.order(), bytes);
            case LongBuffer typed -> new Elements(DType.I64, typed.order(), bytes);
            case FloatBuffer typed -> new Elements(DType.F32, typed.order(), bytes);
            case DoubleBuffer typed -> new Elements(DType.F64, typed.order(), bytes);
            case CharBuffer typed -> new Elements(DType.U16, typed.order(), bytes);
        };
    }

    /** Copies whole elements, turning their bytes round if the buffer's order is not the machine's. */
    void copy(MemorySegment from, MemorySegment to) {
        ValueLayout own = switch (dtype) {
            case I8 -> ValueLayout.JAVA_BYTE;
            case I16, U16 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case I32, F32 -> ValueLayout.JAVA_INT_UNALIGNED;
            default -> ValueLayout.JAVA_LONG_UNALIGNED;
        };
        MemorySegment.copy(from, own.withOrder(order), 0, to, own, 0, from.byteSize() / own.byteSize());
    }

    boolean isSwapped() { return order != ByteOrder.nativeOrder(); }
}
