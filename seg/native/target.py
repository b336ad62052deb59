"""The CPU that kernels are compiled for. numba's environment variables are obeyed."""

from __future__ import annotations

import os
from functools import cache
from typing import Any, NamedTuple


@cache
def llvm() -> Any:
    import llvmlite.binding

    llvmlite.binding.initialize_native_target()
    llvmlite.binding.initialize_native_asmprinter()
    return llvmlite.binding


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    check_bounds: bool = False

    def machine(self) -> Any:
        is_x86 = self.triple.startswith("x86")
        # Virtual machines can report a 32-bit CPU's name, on which LLVM would abort.
        features = ",".join(filter(None, [self.features, "+64bit" * is_x86]))
        return llvm().Target.from_triple(self.triple).create_target_machine(
            self.cpu, features, opt=2, reloc="static" if is_x86 else "default",
            codemodel="jitdefault", jit=True,
        )  # fmt: skip

    def instruction_sets(self) -> frozenset[str]:
        names = {name[1:] for name in self.features.split(",") if name.startswith("+")}
        if self.triple.startswith("x86"):
            # LLVM does not list what a name implies or a missing feature rules out, but the
            # registers that it picks show it.
            probe = llvm().parse_assembly(
                "define <64 x i8> @f(<64 x i8> %a, <64 x i8> %b) {\n"
                "%c = add <64 x i8> %a, %b\nret <64 x i8> %c\n}"
            )
            lines = self.machine().emit_assembly(probe).splitlines()
            addition = next(line for line in lines if "paddb" in line)
            if "xmm" in addition:
                return frozenset(names & {"ssse3"})
            names = {name for name in names if "zmm" in addition or "avx512" not in name}
            names |= {"ssse3", "avx2"}
        if self.cpu.startswith("apple-m"):
            names |= {"neon", "dotprod"}
        return frozenset(names)


@cache
def host() -> Target:
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm().get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if cpu == "generic" else None)
    if features is None:
        try:
            features = llvm().get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot ask on every system
            features = ""
    triple = llvm().get_process_triple()
    if os.environ.get("NUMBA_ENABLE_AVX") == "0" and triple.startswith("x86"):
        features = f"{features},-avx".lstrip(",")
    check_bounds = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
    return Target(triple, cpu, features, check_bounds)
