"""Turns a position-independent ELF file back into something that a linker takes.

conda-forge's Python is profile-optimised and built for an old glibc, but comes with no static
library. Its machine code needs no change in order to live in another executable, as long as its
data stays at the same distance. So the bytes become two sections, a linker script keeps them that
far apart, and each address that the loader would have filled in becomes a job for the linker.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.descriptions import describe_reloc_type
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import Symbol, SymbolTableSection

from freeze.stages import BuildError

_ADDRESS_OF_A_SYMBOL = ("_64", "_ABS64", "_GLOB_DAT", "_JUMP_SLOT")

# An x86-64 program holds glibc's variables itself, and the loader copies their first values in.
# glibc uses whichever the executable exports, so these start with the same values and are exported.
GLIBC_VARIABLES = {
    **{name: f"_IO_2_1_{name}_" for name in ("stdin", "stdout", "stderr")},
    **dict.fromkeys(("__environ", "_environ", "environ"), "0"),
}


def relinkable(file: Path, name: str, pointers: Mapping[str, str]) -> tuple[str, str]:
    """Return the assembly that stands for `file`, and its lines of a linker script.

    `pointers` maps variables of the file to the symbols that they are to point at instead.
    """
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        *constant, data = elf.iter_segments("PT_LOAD")
        sections = elf.iter_sections()
        code_start = min(s["sh_addr"] for s in sections if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)
        code_end = constant[-1]["p_vaddr"] + constant[-1]["p_filesz"]
        if any(part["p_vaddr"] != part["p_offset"] for part in constant):
            raise BuildError(f"{file} is not laid out as one run of code and one of data.")
        code, variables = f".L{name}_code", f".L{name}_data"

        def place(address: int) -> str:
            if address < data["p_vaddr"]:
                return f"{code}{address - code_start:+}"
            return f"{variables}+{address - data['p_vaddr']}"

        exported = {
            symbol.name: symbol["st_value"]
            for symbol in _symbols(elf)
            if symbol["st_shndx"] != "SHN_UNDEF"
            and (symbol.name.startswith(("Py", "_Py")) or symbol.name in GLIBC_VARIABLES)
        }
        addresses = {at: place(to) if isinstance(to, int) else to for at, to in _addresses(elf)}
        addresses |= {exported[variable]: symbol for variable, symbol in pointers.items()}
        lines = [
            f'.section .{name}.code, "ax"',
            f"{code}: {incbin(file)}, {code_start}, {code_end - code_start}",
            f'.section .{name}.data, "aw"',
            f"{variables}: {incbin(file)}, {data['p_offset']}, {data['p_filesz']}",
            # Unlike `.fill`, this makes bytes that a relocation may point into.
            f".rept {data['p_memsz'] - data['p_filesz']}\n.byte 0\n.endr",
            *(f".reloc {place(at)}, BFD_RELOC_64, {to}" for at, to in sorted(addresses.items())),
            *(f".globl {symbol}\n.set {symbol}, {place(at)}" for symbol, at in exported.items()),
            *(f".weak {symbol}" for symbol in _optional(elf)),
        ]
        base = f"ADDR(.{name}.code) - {code_start}"
        script = (
            f".{name}.code ALIGN({data['p_align']}) + {code_start % data['p_align']} :"
            f" {{ KEEP(*(.{name}.code)) }}\n"
            f".{name}.data {base} + {data['p_vaddr']} : {{ KEEP(*(.{name}.data)) }}\n"
            # Without a gap, the linker would make whatever follows writable too.
            ". = ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE);\n"
        )
    return "\n".join([*lines, ""]), script


def incbin(file: Path) -> str:
    """The assembler's directive that stands for a file's bytes."""
    quoted = str(file).replace("\\", "\\\\").replace('"', '\\"')
    return f'.incbin "{quoted}"'


def _addresses(elf: ELFFile) -> Iterator[tuple[int, int | str]]:
    """Each place that holds an address, with that address in the file, or a symbol outside it."""
    symbols = _symbols(elf)
    for section in elf.iter_sections():
        for entry in section.iter_relocations() if isinstance(section, RelocationSection) else ():
            kind = describe_reloc_type(entry["r_info_type"], elf)
            symbol, at, addend = symbols[entry["r_info_sym"]], entry["r_offset"], entry["r_addend"]
            if kind.endswith("_RELATIVE"):
                yield at, addend
            elif kind.endswith("_COPY") and symbol.name in GLIBC_VARIABLES:
                yield at, GLIBC_VARIABLES[symbol.name]
            elif not kind.endswith(_ADDRESS_OF_A_SYMBOL):
                raise BuildError(f"{elf.stream.name} has a relocation of a new kind, {kind}.")
            elif symbol["st_shndx"] == "SHN_UNDEF":
                # For arm64, the linker refuses this one by its weak name.
                name = "__environ" if symbol.name == "environ" else symbol.name
                yield at, f"{name}{addend:+}"
            else:
                yield at, symbol["st_value"] + addend


def _optional(elf: ELFFile) -> Iterator[str]:
    for symbol in _symbols(elf):
        if symbol["st_shndx"] == "SHN_UNDEF" and symbol["st_info"]["bind"] == "STB_WEAK":
            yield symbol.name


def _symbols(elf: ELFFile) -> list[Symbol]:
    table = elf.get_section_by_name(".dynsym")
    assert isinstance(table, SymbolTableSection)
    return list(table.iter_symbols())
