//! The executable's `main`: start Python with pyembed, then hand over to `learner.boot`.

mod frozen_modules;
mod payload;
mod scan;

use pyembed::{MainPythonInterpreter, PackedResourcesSource};
use pyo3::prelude::*;
use std::os::raw::c_int;
use std::path::{Path, PathBuf};

// PyOxidizer writes `default_python_config()` from the settings in pyoxidizer.bzl.
include!(env!("DEFAULT_PYTHON_CONFIG_RS"));

#[no_mangle]
pub extern "C" fn main() -> c_int {
    frozen_modules::list_for_pyembed();
    // As Python would, so that a closed pipe or a file size limit is an error and not a death.
    // SAFETY: ignoring a signal installs no handler.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }

    let mut config = default_python_config();
    let executable = own_path();
    config.exe = Some(safe_for_pyembed(&executable).to_owned());
    config.packed_resources = vec![PackedResourcesSource::Memory(payload::program())];
    // PyOxidizer reads an empty list as "let Python search for its library".
    config.interpreter_config.module_search_paths = Some(Vec::new());

    match MainPythonInterpreter::new(config) {
        Ok(interpreter) => interpreter.with_gil(|py| match boot(py, &executable) {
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

/// pyembed refuses to start unless it can find the executable. /proc cannot name it in a bare
/// chroot, or when an upgrade has just replaced it; the path that started it still can.
fn own_path() -> PathBuf {
    let path = std::env::current_exe().ok().filter(|path| path.exists());
    #[cfg(target_os = "linux")]
    let path = path.or_else(|| {
        use std::{ffi::CStr, ffi::OsStr, os::unix::ffi::OsStrExt};
        // SAFETY: the kernel gives every process this string, for as long as it lives.
        let started_by = unsafe { CStr::from_ptr(libc::getauxval(libc::AT_EXECFN) as _) };
        Some(OsStr::from_bytes(started_by.to_bytes()).into())
    });
    let path = path.unwrap_or_default();
    path.canonicalize().unwrap_or(path)
}

/// pyembed decodes the path before Python has its codecs. One that is not UTF-8 is then read
/// past its end, and crashes or not by what lies there. Any other existing file does as well.
fn safe_for_pyembed(executable: &Path) -> &Path {
    match executable.to_str() {
        Some(_) => executable,
        None => Path::new("/dev/null"),
    }
}

fn boot(py: Python, executable: &Path) -> PyResult<()> {
    scan::register(py)?;
    let commands = payload::view(py, payload::commands())?;
    let library = payload::view(py, payload::library())?;
    let groups = payload::view(py, payload::groups())?;
    py.import("learner.boot")?
        .call_method1("run", (executable.as_os_str(), (commands, library), groups))?;
    Ok(())
}
