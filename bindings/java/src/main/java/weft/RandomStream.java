package weft;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import weft.ffi.C.weft_random;

/** Random numbers, for one thread at a time. A seed gives the same uniform values and integers on every backend. */
public final class RandomStream extends RandomMethods {
    final Handle state;

    /** A stream at its start. */
    public RandomStream(long seed) {
        MemorySegment memory = Arena.ofAuto().allocate(weft_random.LAYOUT);
        weft_random.seed(memory, seed);
        state = new Handle("random stream", memory, _ -> {});
    }
}
