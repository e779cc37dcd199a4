//! The modules that are compiled into CPython itself.

use pyo3::ffi::{_frozen, PyImport_FrozenModules};
use std::ffi::CStr;

extern "C" {
    static _PyImport_FrozenBootstrap: *const _frozen;
    static _PyImport_FrozenStdlib: *const _frozen;
}

/// pyembed walks `PyImport_FrozenModules`, which Python 3.11 leaves null: it would crash.
///
/// Listing the interpreter's own tables there also makes `os`, `io` and `codecs` load from ready
/// code objects. `zipimport` is left out because Python would import it at every start.
pub fn list_for_pyembed() {
    let mut modules = Vec::new();
    // SAFETY: Python has not started, and each table ends with an entry that has no name.
    unsafe {
        for mut entry in [_PyImport_FrozenBootstrap, _PyImport_FrozenStdlib] {
            while !(*entry).name.is_null() {
                if CStr::from_ptr((*entry).name).to_bytes() != b"zipimport" {
                    modules.push(*entry);
                }
                entry = entry.add(1);
            }
        }
        modules.push(std::mem::zeroed());
        PyImport_FrozenModules = modules.leak().as_ptr();
    }
}
