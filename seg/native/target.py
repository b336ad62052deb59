"""The CPU that kernels are compiled for. numba's environment variables are obeyed."""

from __future__ import annotations

import os
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    check_bounds: bool = False

    def machine(self) -> Any:
        reloc = "static" if self.triple.startswith("x86") else "default"
        return llvm.Target.from_triple(self.triple).create_target_machine(
            self.cpu, self.features, opt=2, reloc=reloc, codemodel="jitdefault", jit=True
        )

    def instruction_sets(self) -> frozenset[str]:
        names = {name[1:] for name in self.features.split(",") if name.startswith("+")}
        if self.triple.startswith("x86") and not names:
            # LLVM does not list what a CPU's name implies, but its registers show it.
            probe = llvm.parse_assembly(
                "define <32 x i8> @f(<32 x i8> %a, <32 x i8> %b) {\n"
                "%c = add <32 x i8> %a, %b\nret <32 x i8> %c\n}"
            )
            assembly = self.machine().emit_assembly(probe)
            if any("paddb" in line and "ymm" in line for line in assembly.splitlines()):
                names = {"ssse3", "avx2"}
        if self.cpu.startswith("apple-m"):
            names |= {"neon", "dotprod"}
        return frozenset(names)


@cache
def host() -> Target:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if cpu == "generic" else None)
    if features is None:
        try:
            features = llvm.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot ask on every system
            features = ""
    check_bounds = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
    return Target(llvm.get_process_triple(), cpu, features, check_bounds)
