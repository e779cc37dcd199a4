//! `learner.git.scan`: system calls by the thousand, on several threads. It decides nothing.
//! src/learner/git/scan.pyi describes each function.

use crate::threads::each;
use pyo3::{prelude::*, types::PyBytes};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::{ffi::OsStrExt, fs::MetadataExt, fs::OpenOptionsExt};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const NAME: &str = "learner.git.scan";

/// A file that is written again within one tick of the file system's clock keeps its time.
const TICK_NANOSECONDS: i128 = 20_000_000;
/// For a time in whole seconds, as on FAT and HFS+.
const COARSE_TICK_NANOSECONDS: i128 = 3_000_000_000;

pub fn register(py: Python) -> PyResult<()> {
    let module = PyModule::new(py, NAME)?;
    module.add_function(wrap_pyfunction!(stamps, module)?)?;
    module.add_function(wrap_pyfunction!(listings, module)?)?;
    module.add_function(wrap_pyfunction!(may_hold, module)?)?;
    py.import("sys")?.getattr("modules")?.set_item(NAME, module)
}

#[pyfunction]
fn stamps<'py>(py: Python<'py>, paths: Vec<&[u8]>) -> &'py PyBytes {
    let (now, mut found) = (now(), Vec::new());
    for path in paths {
        if let Ok(status) = fs::metadata(OsStr::from_bytes(path)) {
            write_stamp(&mut found, &status, now);
        }
        found.push(0);
    }
    PyBytes::new(py, &found)
}

#[pyfunction]
fn listings<'py>(
    py: Python<'py>,
    folders: Vec<&[u8]>,
    most_bytes: usize,
    seconds: f64,
) -> Vec<Option<(&'py PyBytes, &'py PyBytes)>> {
    let (now, end, used) = (now(), after(seconds), AtomicUsize::new(0));
    let list = move |folder: &[u8]| {
        let (mut files, mut subfolders) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(OsStr::from_bytes(folder)).ok()? {
            let entry = entry.ok()?;
            let kind = entry.file_type().ok()?;
            let listing = if kind.is_dir() {
                &mut subfolders
            } else {
                &mut files
            };
            let before = listing.len();
            if kind.is_file() || kind.is_symlink() {
                write_stamp(listing, &entry.metadata().ok()?, now);
                listing.push(b'/');
            } else if !kind.is_dir() {
                continue;
            }
            listing.extend(entry.file_name().as_bytes());
            listing.push(0);
            if used.fetch_add(listing.len() - before, Relaxed) > most_bytes || Instant::now() > end
            {
                return None;
            }
        }
        Some((files, subfolders))
    };
    let as_bytes = |(a, b): (Vec<u8>, Vec<u8>)| (PyBytes::new(py, &a), PyBytes::new(py, &b));
    each(&folders, list)
        .into_iter()
        .map(|found| found.map(as_bytes))
        .collect()
}

#[pyfunction]
fn may_hold(paths: Vec<&[u8]>, word: &[u8], largest: u64, seconds: f64) -> Vec<bool> {
    let (end, finder) = (
        after(seconds),
        memchr::memmem::Finder::new(word).into_owned(),
    );
    let holds = move |path: &[u8]| -> io::Result<bool> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY;
        let file = fs::File::options()
            .read(true)
            .custom_flags(flags)
            .open(OsStr::from_bytes(path))?;
        let status = file.metadata()?;
        if !status.is_file() || status.len() > largest {
            return Ok(true);
        }
        let mut content = Vec::with_capacity(status.len() as usize);
        file.take(status.len()).read_to_end(&mut content)?;
        if memchr::memchr(0, &content).is_some() {
            content.retain(|&byte| byte != 0);
        }
        Ok(finder.find(&content).is_some())
    };
    let is_link = |error: io::Error| error.raw_os_error() == Some(libc::ELOOP);
    each(&paths, move |path| {
        Instant::now() > end || holds(path).unwrap_or_else(|error| !is_link(error))
    })
}

fn write_stamp(out: &mut Vec<u8>, status: &Metadata, now: i128) {
    let changed = i128::from(status.ctime()) * 1_000_000_000 + i128::from(status.ctime_nsec());
    let tick = if status.ctime_nsec() == 0 {
        COARSE_TICK_NANOSECONDS
    } else {
        TICK_NANOSECONDS
    };
    let written = if changed > now - tick {
        write!(out, "?{now:x}")
    } else {
        write!(
            out,
            "{:x}.{:x}.{:x}",
            status.ino(),
            status.len(),
            changed as u64
        )
    };
    written.expect("a vector takes any write");
}

fn now() -> i128 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_nanos() as i128
}

fn after(seconds: f64) -> Instant {
    Instant::now() + Duration::from_secs_f64(seconds.max(0.0))
}
