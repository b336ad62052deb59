"""The CPU that kernels are compiled for. numba's environment variables are obeyed."""

from __future__ import annotations

import ctypes
import os
import re
import sys
from functools import cache
from typing import Any, NamedTuple

_AVX2 = "ssse3 sse4.1 sse4.2 popcnt avx avx2 bmi bmi2"
_AVX512 = f"{_AVX2} avx512f avx512bw avx512dq avx512vl"
_X86_KINDS = [
    ("avx512vnni", "x86-64", f"{_AVX512} avx512vnni"),
    ("avx512", "x86-64", _AVX512),
    ("avxvnni", "x86-64", f"{_AVX2} avxvnni"),
    ("avx2", "x86-64", _AVX2),
    ("ssse3", "x86-64", "ssse3"),
]
_ARM_KINDS = [("dotprod", "generic", "neon dotprod"), ("neon", "generic", "neon")]
_HWCAP, _HWCAP_ASIMDDP = 16, 1 << 20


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


def kinds() -> dict[str, Target]:
    """Return the kinds of CPU that seg tells apart on this system, best first."""
    triple = llvm().get_process_triple()
    family = (
        _X86_KINDS
        if triple.startswith("x86")
        else _ARM_KINDS * triple.startswith(("aarch", "arm64"))
    )
    check_bounds = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
    # The system's version is no part of what the code needs.
    triple = re.sub(r"(darwin|macosx)[\d.]+", r"\1", triple)
    return {
        name: Target(
            triple, cpu, ",".join(f"+{feature}" for feature in needs.split()), check_bounds
        )
        for name, cpu, needs in [*family, ("generic", "generic", "")]
    }


def _features_here() -> str:
    if llvm().get_process_triple().startswith(("aarch", "arm64")):
        # LLVM reads /proc/cpuinfo and misses dotprod there; the kernel's own word is sure.
        has_dot = sys.platform == "darwin" or (
            sys.platform == "linux" and ctypes.CDLL(None).getauxval(_HWCAP) & _HWCAP_ASIMDDP
        )
        return "+neon,+dotprod" if has_dot else "+neon"
    try:
        return str(llvm().get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot ask on every system
        return ""


@cache
def runnable() -> list[Target]:
    """Return the targets whose code this machine should run, best first.

    They go by features and not by the CPU's name, so that code compiled in an image fits elsewhere.
    """
    cpu, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    generic, without_avx = kinds()["generic"], os.environ.get("NUMBA_ENABLE_AVX") == "0"
    if cpu and features is not None and not without_avx:
        return [generic._replace(cpu=cpu, features=features)]
    here = {*(_features_here() * (cpu != "generic") if features is None else features).split(",")}
    here = {name for name in here if not (without_avx and "avx" in name)} | {""}
    return [target for target in kinds().values() if here >= {*target.features.split(",")}]


def host() -> Target:
    return runnable()[0]
