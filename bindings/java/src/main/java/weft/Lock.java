package weft;

import static weft.ffi.C.*;

import java.lang.foreign.MemorySegment;

/** An array's memory as its driver knows it. Closing the lock unlocks the array, even if that is closed already. */
public final class Lock extends Resource {
    private final MemorySegment memory, queue, context;
    private final long offset;

    private Lock(MemorySegment alias, MemorySegment described) {
        super(new Handle("lock", alias, array -> {
            weft_unlock(array);
            weft_release(array);
        }));
        memory = weft_native.handle(described);
        offset = weft_native.offset(described);
        queue = weft_native.queue(described);
        context = weft_native.context(described);
    }

    static Lock of(Call call, NDArray array) {
        MemorySegment described = weft_native.create(call.arena()), address = call.change(array);
        Call.check(weft_lock(address, described));
        MemorySegment alias = weft_keep(weft_alias(address));
        if (alias.address() == 0)
            weft_unlock(address);
        return new Lock(Call.check(alias), described);
    }

    /** The {@code cl_mem} itself, the {@code CUdeviceptr}, or the host pointer. */
    public MemorySegment memory() { return whileOpen(memory); }

    /** The bytes from there to the first element. */
    public long offset() { return offset; }

    /** The {@code cl_command_queue} or {@code CUstream} that orders work on it, or NULL. */
    public MemorySegment queue() { return whileOpen(queue); }

    /** The {@code cl_context} or {@code CUcontext}, or NULL. */
    public MemorySegment context() { return whileOpen(context); }

    private MemorySegment whileOpen(MemorySegment pointer) {
        Call.run(call -> call.use(this));
        return pointer;
    }
}
