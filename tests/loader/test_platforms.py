"""OpenCL with a broken driver installed beside a good one."""

import os
from pathlib import Path

from harness import STUBS, Case, main


class Platforms(Case):
    def test_a_broken_platform_costs_only_itself(self) -> None:
        self.environment |= {"WEFT_BACKEND": "opencl", "WEFT_LOG": "warn"}
        usual = self.probe("current")
        if usual[0].startswith("WEFT_ERROR") or not (STUBS / "broken_platform.so").exists():
            self.skipTest(usual[0])
        for driver in Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd"):
            self.write(f"vendors/{driver.name}", driver.read_bytes())
        self.write("vendors/absent.icd", f"{self.root}/absent.so\n")
        self.write("vendors/broken.icd", f"{STUBS}/broken_platform.so\n")
        self.environment["OCL_ICD_VENDORS"] = f"{self.root}/vendors"
        self.assertEqual(self.probe("current"), usual)
        self.probe("inspect")  # The search for a device stops at the first GPU, but this lists them all.
        self.assertIn("lists no devices: CL_OUT_OF_RESOURCES", self.stderr)


main()
