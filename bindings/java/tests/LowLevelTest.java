import static java.lang.foreign.ValueLayout.*;
import static org.junit.Assert.*;
import static weft.ffi.C.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.After;
import org.junit.Test;
import weft.*;
import weft.ffi.C;
import weft.ffi.Library;

public final class LowLevelTest {
    @After
    public void forgetHandler() {
        Thread.setDefaultUncaughtExceptionHandler(null);
    }

    @Test
    public void bindsExactlyWhatTheLibraryExports() throws Exception {
        Process nm = new ProcessBuilder("nm", "-D", "--defined-only", System.getProperty("weft.library")).start();
        List<String> exported = nm.inputReader()
                                    .lines()
                                    .filter(line -> line.contains(" T "))
                                    .map(line -> line.split("[ @]")[2])
                                    .sorted()
                                    .toList();
        assertEquals(exported, Arrays.stream(C.class.getDeclaredMethods()).map(Method::getName).sorted().toList());
        assertTrue(exported.stream().allMatch(Library::has));
        assertFalse(Library.has("weft_of_the_future"));
    }

    /** The linker refuses a struct whose padding is not the platform's. */
    @Test
    public void everyLayoutAndSignatureLinks() throws Exception {
        for (Class<?> nested : C.class.getDeclaredClasses())
            assertSame(nested, Class.forName(nested.getName(), true, nested.getClassLoader()));
        assertEquals(16, weft_dims.LAYOUT.byteSize());
        assertEquals(Long.MIN_VALUE, WEFT_OPEN);
    }

    @Test
    public void aMissingSymbolFailsOnlyWhenCalled() throws Exception {
        String output = Child.run("older", "-Dweft.library=" + Child.JAVA_HOME + "/lib/libjava.so");
        assertTrue(output, output.matches("(?s)false\n(.*has no weft_version.*\n){2}"));
    }

    @Test
    public void aMissingLibrarySaysWhatToDo() throws Exception {
        String output = Child.run("absent", "-Dweft.library=/nowhere/libweft.so");
        assertTrue(output, output.matches("(?s)(cannot load /nowhere/libweft.so.*-Dweft.library.*\n){2}"));
    }

    @Test
    public void handlesPassBetweenTheLayers() {
        try (var _ = Scope.open()) {
            NDArray x = NDArray.of(new int[] {1, 2});
            long scope = weft_scope_begin();
            NDArray sum = NDArray.adopt(weft_add(x.handle(), x.handle())), product = sum.mul(3);
            weft_scope_end(scope);
            assertArrayEquals(new int[] {8, 16}, product.add(sum).toInts());
        }
    }

    @Test
    public void aCallbackMayThrowOnANativeThread() throws Exception {
        var caught = new CompletableFuture<Throwable>();
        Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> caught.complete(thrown));
        MemorySegment callback = weft_event_callback.allocate(
            (status, _) -> { throw new AssertionError("status " + status); }, Arena.global());
        try (Event event = Event.create()) {
            Weft.check(weft_event_on_complete(event.handle(), callback, MemorySegment.NULL));
        }
        assertEquals("status 0", caught.get(60, TimeUnit.SECONDS).getMessage());
    }

    @Test
    public void anAllocatorThatThrowsGivesNull() {
        AtomicLong thrown = new AtomicLong();
        Thread.setDefaultUncaughtExceptionHandler((_, _) -> thrown.incrementAndGet());
        try (Arena arena = Arena.ofShared(); Device device = Device.open("cpu", 0); var _ = Scope.on(device)) {
            MemorySegment allocator = weft_allocator.create(arena);
            weft_allocator.allocate(
                allocator, weft_allocator_allocate.allocate((_, _) -> { throw new IllegalStateException(); }, arena));
            weft_allocator.release(allocator, weft_allocator_release.allocate((_, _, _) -> {}, arena));
            Weft.check(weft_set_allocator(device.handle(), allocator));
            WeftException failure = assertThrows(WeftException.class, () -> NDArray.of(new float[100000]));
            assertEquals(Status.ERROR_MEMORY, failure.status());
            assertTrue(thrown.get() > 0);
        }
    }

    @Test
    public void aLockGivesTheMemoryItself() {
        try (NDArray x = NDArray.of(new int[] {1, 2}); NDArray earlier = x.copy()) {
            try (Lock lock = x.lock()) {
                Library.sized(lock.memory(), lock.offset() + 8).set(JAVA_INT, lock.offset() + 4, 7);
            }
            assertArrayEquals(new int[] {1, 7}, x.toInts());
            assertArrayEquals(new int[] {1, 2}, earlier.toInts());
            assertEquals(WEFT_ERROR_ARGUMENT, weft_unlock(x.handle()));
        }
    }
}
