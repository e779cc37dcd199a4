//! `learner.git.scan`: system calls by the thousand, on several threads. It decides nothing.
//! src/learner/git/scan.pyi describes each function.

use pyo3::{prelude::*, types::PyBytes};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::{ffi::OsStrExt, fs::FileExt, fs::MetadataExt, fs::OpenOptionsExt};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const NAME: &str = "learner.git.scan";

/// A file that is written again within one tick of the file system's clock keeps its time.
const TICK_NANOSECONDS: i128 = 20_000_000;
/// For a time in whole seconds, as on FAT and HFS+.
const COARSE_TICK_NANOSECONDS: i128 = 3_000_000_000;

const MOST_THREADS: usize = 8;
/// A thread takes about as long to start as this many folders or files take to look at.
const ITEMS_PER_THREAD: usize = 6;
/// One read takes in nearly any source file.
const SMALL_FILE: usize = 64 * 1024;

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
    let list = |folder: &&[u8], _: &mut [u8]| {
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
fn may_hold<'py>(
    py: Python<'py>,
    folders: Vec<(&[u8], &[u8])>,
    word: &[u8],
    largest: u64,
    seconds: f64,
) -> Vec<&'py PyBytes> {
    let (end, finder) = (after(seconds), memchr::memmem::Finder::new(word));
    let has_word = |content: &[u8]| match memchr::memchr(0, content) {
        None => finder.find(content).is_some(),
        Some(_) => {
            let narrow: Vec<_> = content.iter().copied().filter(|&byte| byte != 0).collect();
            finder.find(&narrow).is_some()
        }
    };
    let holds = |path: &[u8], buffer: &mut [u8]| -> io::Result<bool> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY;
        let file = fs::File::options()
            .read(true)
            .custom_flags(flags)
            .open(OsStr::from_bytes(path))?;
        // Reading at a position fails on a pipe or a terminal, and takes nothing from them.
        let length = file.read_at(buffer, 0)?;
        if length < buffer.len() {
            return Ok(has_word(&buffer[..length]));
        }
        let status = file.metadata()?;
        if !status.is_file() || status.len() > largest {
            return Ok(true);
        }
        let mut content = Vec::with_capacity(status.len() as usize);
        file.take(status.len()).read_to_end(&mut content)?;
        Ok(has_word(&content))
    };
    let mut entries = Vec::new();
    for (place, (_, listing)) in folders.iter().enumerate() {
        let listed = listing.split_inclusive(|&byte| byte == 0);
        entries.extend(listed.map(|entry| (place, entry)));
    }
    let is_link = |error: io::Error| error.raw_os_error() == Some(libc::ELOOP);
    let verdicts = each(&entries, |&(place, entry), buffer| {
        let name = memchr::memchr(b'/', entry).map_or(0, |slash| slash + 1);
        let path = [folders[place].0, &entry[name..entry.len() - 1]].concat();
        Instant::now() > end || holds(&path, buffer).unwrap_or_else(|error| !is_link(error))
    });
    let mut left = vec![Vec::new(); folders.len()];
    for (&(place, entry), _) in entries.iter().zip(verdicts).filter(|pair| pair.1) {
        left[place].extend(entry);
    }
    left.iter().map(|some| PyBytes::new(py, some)).collect()
}

/// `work` for each item, in their order, with a buffer. Every thread has ended when it returns.
fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T, &mut [u8]) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut buffer = vec![0; SMALL_FILE];
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .map_while(|place| Some((place, work(items.get(place)?, &mut buffer))))
            .collect::<Vec<_>>()
    };
    let wanted = (items.len() / ITEMS_PER_THREAD).min(MOST_THREADS);
    let mut done = thread::scope(|scope| {
        // With no thread to be had, this one does it all.
        let start = |_| thread::Builder::new().spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = (1..wanted.min(cores())).filter_map(start).collect();
        let mut done = take_turns();
        for other in others {
            done.extend(other.join().expect("a panic aborts"));
        }
        done
    });
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}

fn cores() -> usize {
    // SAFETY: it only reads a number. `available_parallelism` would parse the cgroup files.
    unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize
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
