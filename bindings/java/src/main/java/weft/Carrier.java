package weft;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Supplier;

/**
 * Keeps a virtual thread on one native thread, where the library has its last error and its device. The JVM cannot
 * move a thread that has a native frame on its stack, so the work runs inside a call out to C and back.
 */
@SuppressWarnings("restricted")
final class Carrier<T> {
    private static final ThreadLocal<Carrier<?>> NEXT = new ThreadLocal<>();
    private static final MethodHandle THROUGH_C;

    static {
        try {
            var back = MethodHandles.lookup().findStatic(Carrier.class, "enter", MethodType.methodType(void.class));
            var nothing = FunctionDescriptor.ofVoid();
            Linker linker = Linker.nativeLinker();
            THROUGH_C = linker.downcallHandle(linker.upcallStub(back, nothing, Arena.global()), nothing);
        } catch (ReflectiveOperationException thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    private final Supplier<T> work;
    private T result;
    private Throwable thrown;

    private Carrier(Supplier<T> work) { this.work = work; }

    static <T> T pinned(Supplier<T> work) {
        Carrier<T> task = new Carrier<>(work);
        NEXT.set(task);
        try {
            THROUGH_C.invokeExact();
        } catch (Throwable thrown) {
            task.thrown = thrown;
        } finally {
            NEXT.set(null);
        }
        if (task.thrown instanceof Error error)
            throw error;
        if (task.thrown instanceof RuntimeException exception)
            throw exception;
        if (task.thrown != null)
            throw new IllegalStateException(task.thrown);
        return task.result;
    }

    private static void enter() { NEXT.get().run(); }

    private void run() {
        try {
            result = work.get();
        } catch (Throwable caught) {
            thrown = caught;
        }
    }
}
