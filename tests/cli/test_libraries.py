"""What weft doctor says about vendor libraries."""

import json

from harness import BUILD, Case, main


class Libraries(Case):
    def doctor(self, *arguments: str, blas: str, status: int = 0) -> str:
        command = self.start(BUILD / "bin/weft", "doctor", *arguments, WEFT_BACKEND="cpu", WEFT_CPU_BLAS=blas)
        return self.finish(command, status)

    def test_without_a_blas_products_are_said_to_be_composed(self) -> None:
        self.assertRegex(self.doctor(blas="off"), "blas = off\n +so matrix products .* composed programs")
        libraries = json.loads(self.doctor("--json", blas="off"))["libraries"]
        self.assertEqual([library["path"] for library in libraries if library["name"] == "CBLAS"], [None])

    def test_a_named_library_that_cannot_be_used_is_a_problem(self) -> None:
        self.assertIn("problem: cannot load CBLAS: libabsent.so: ", self.doctor(blas="libabsent.so", status=1))
        self.assertIn("libm.so.6 has no function cblas_sgemm", self.doctor(blas="libm.so.6", status=1))
        self.assertIn("itself runs on Weft", self.doctor(blas=f"{BUILD}/lib/libweft_cblas.so", status=1))

    def test_vkfft_is_said_to_be_in_the_opencl_plugin_or_left_out(self) -> None:
        report = json.loads(self.doctor("--json", blas="off"))
        if not any(backend["name"] == "opencl" and backend["devices"] for backend in report["backends"]):
            self.skipTest("there is no OpenCL device")
        plugin = BUILD / "lib/weft/weft-opencl.so"
        built_in = b"VkFFT_main" in plugin.read_bytes()
        said = f"VkFFT: {plugin}\n" if built_in else "libvkfft-dev)\n          so Fourier transforms are slower"
        self.assertIn(said, self.doctor(blas="off"))


if __name__ == "__main__":
    main()
