package weft;

import static weft.ffi.C.*;

import weft.ffi.Library;

/**
 * A piece of hardware as one backend sees it.
 *
 * @param backend the backend's name
 * @param index its place in that backend
 * @param type its kind
 * @param name its name
 * @param computeUnits threads or multiprocessors; 0 if unknown
 * @param memoryBytes 0 if unknown
 * @param features the {@code WEFT_FEATURE_} bits of {@link weft.ffi.C}
 */
public record DeviceInfo(String backend, int index, DeviceType type, String name, int computeUnits, long memoryBytes,
                         int features) {
    /** Whether it computes in f64 and c128. */
    public boolean hasF64() { return (features & WEFT_FEATURE_F64) != 0; }

    /** A property as text. The property "properties" lists the names. */
    public String property(String property) {
        return Library.takeString(
            Call.get(call -> Call.check(weft_device_property(call.text(backend), index, call.text(property)))));
    }

    /** The process's shared queue on it. */
    public Device get() { return Device.get(backend, index); }
}
