//! The executable's `main`: start Python with pyembed, then hand over to `learner.frozen.boot`.

mod frozen_modules;
mod payload;

use pyembed::{MainPythonInterpreter, PackedResourcesSource};
use pyo3::prelude::*;
use std::os::raw::c_int;

// PyOxidizer writes `default_python_config()` from the settings in pyoxidizer.bzl.
include!(env!("DEFAULT_PYTHON_CONFIG_RS"));

#[no_mangle]
pub extern "C" fn main() -> c_int {
    frozen_modules::list_for_pyembed();

    let mut config = default_python_config();
    config.packed_resources = vec![PackedResourcesSource::Memory(payload::program())];
    // PyOxidizer reads an empty list as "let Python search for its library".
    config.interpreter_config.module_search_paths = Some(Vec::new());

    match MainPythonInterpreter::new(config) {
        Ok(interpreter) => interpreter.with_gil(|py| match boot(py) {
            Ok(()) => 0,
            Err(error) => {
                // For SystemExit this prints nothing, and ends the process with its status.
                error.print(py);
                1
            }
        }),
        Err(error) => {
            eprintln!("learner: its Python interpreter did not start: {error}");
            1
        }
    }
}

fn boot(py: Python) -> PyResult<()> {
    let library = payload::view(py, payload::library())?;
    let groups = payload::view(py, payload::groups())?;
    py.import("learner.frozen.boot")?
        .call_method1("run", (library, groups))?;
    Ok(())
}
