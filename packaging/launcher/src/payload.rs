//! The data that packaging/freeze/link.py puts beside this code, each part between two symbols.

use pyo3::{ffi, prelude::*};

macro_rules! part {
    ($name:ident, $start:ident, $end:ident) => {
        pub fn $name() -> &'static [u8] {
            extern "C" {
                static $start: u8;
                static $end: u8;
            }
            // SAFETY: the two symbols enclose read-only bytes of the executable.
            unsafe {
                let (start, end) = (&$start as *const u8, &$end as *const u8);
                std::slice::from_raw_parts(start, end as usize - start as usize)
            }
        }
    };
}

part!(program, learner_program_start, learner_program_end);
part!(commands, learner_commands_start, learner_commands_end);
part!(library, learner_library_start, learner_library_end);
part!(groups, learner_groups_start, learner_groups_end);

/// Wraps a part in a `memoryview`, so that only the pages that Python reads are ever loaded.
pub fn view(py: Python, part: &'static [u8]) -> PyResult<PyObject> {
    // SAFETY: the bytes outlive the interpreter, and the view is read-only.
    unsafe {
        let view =
            ffi::PyMemoryView_FromMemory(part.as_ptr() as _, part.len() as _, ffi::PyBUF_READ);
        PyObject::from_owned_ptr_or_err(py, view)
    }
}
