//! Spares Python's start most of its page faults, which are a fifth of a hook's time.

use pyo3::ffi::{PyObjectArenaAllocator, PyObject_GetArenaAllocator, PyObject_SetArenaAllocator};
use std::ffi::{c_int, c_void};
use std::ptr::{addr_of, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const HUGE_PAGE: usize = 2 << 20;
/// Linux 5.14. An older kernel refuses it, and the pages then arrive one by one.
const MADV_POPULATE_WRITE: c_int = 23;

/// The part of the huge page that Python has not yet taken.
static NEXT: AtomicUsize = AtomicUsize::new(0);
static END: AtomicUsize = AtomicUsize::new(0);

extern "C" {
    static __data_start: u8;
    static _edata: u8;
}

/// Call it before Python starts.
pub fn prepare() {
    // SAFETY: advice changes no content, and Python has not yet allocated an arena.
    unsafe {
        // Starting Python writes to nearly every page of its static objects.
        let start =
            addr_of!(__data_start) as usize & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1);
        libc::madvise(
            start as _,
            addr_of!(_edata) as usize - start,
            MADV_POPULATE_WRITE,
        );

        let room = map(2 * HUGE_PAGE) as usize;
        if room == 0 {
            return;
        }
        let page = (room + HUGE_PAGE - 1) & !(HUGE_PAGE - 1);
        libc::madvise(page as _, HUGE_PAGE, libc::MADV_HUGEPAGE);
        NEXT.store(page, Relaxed);
        END.store(page + HUGE_PAGE, Relaxed);

        // Python's own `free` stays: it unmaps an arena, which suits ours too.
        let mut allocator: PyObjectArenaAllocator = std::mem::zeroed();
        PyObject_GetArenaAllocator(&mut allocator);
        allocator.alloc = Some(allocate);
        PyObject_SetArenaAllocator(&mut allocator);
    }
}

/// Python calls it under its global lock, for arenas of 1 MB and for stacks of frames.
extern "C" fn allocate(_: *mut c_void, size: usize) -> *mut c_void {
    if size == HUGE_PAGE / 2 && NEXT.load(Relaxed) < END.load(Relaxed) {
        return NEXT.fetch_add(size, Relaxed) as _;
    }
    map(size)
}

fn map(size: usize) -> *mut c_void {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping replaces nothing.
    match unsafe { libc::mmap(null_mut(), size, access, kind, -1, 0) } {
        libc::MAP_FAILED => null_mut(),
        address => address,
    }
}
