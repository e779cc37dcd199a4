//! Sharing a few milliseconds of work among the cores.

use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::Arc;
use std::thread;

const MOST_THREADS: usize = 8;
/// A thread takes about as long to start as this many folders or files take to look at.
const PATHS_PER_THREAD: usize = 6;

/// `work` for each path, in their order. Every thread has ended when it returns.
pub fn each<R: Send + 'static>(
    paths: &[&[u8]],
    work: impl Fn(&[u8]) -> R + Send + Sync + 'static,
) -> Vec<R> {
    let wanted = (paths.len() / PATHS_PER_THREAD).min(MOST_THREADS);
    if wanted < 2 {
        return paths.iter().map(|path| work(path)).collect();
    }
    let owned: Vec<_> = paths.iter().map(|path| path.to_vec()).collect();
    let next = AtomicUsize::new(0);
    let take_turns = Arc::new(move || {
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .map_while(|place| Some((place, work(owned.get(place)?))))
            .collect::<Vec<_>>()
    });
    let start = |_| {
        let take_turns = take_turns.clone();
        // With no thread to be had, this one does it all.
        let other = thread::Builder::new().spawn(move || take_turns()).ok()?;
        move_to_another_core(other.as_pthread_t());
        Some(other)
    };
    let others: Vec<_> = (1..wanted.min(cores())).filter_map(start).collect();
    let mut done = take_turns();
    for other in others {
        done.extend(other.join().expect("a panic aborts"));
    }
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}

fn cores() -> usize {
    // SAFETY: it only reads a number. `available_parallelism` would parse the cgroup files.
    unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize
}

/// Linux may queue a new thread behind its parent for longer than the work takes.
#[cfg(target_os = "linux")]
fn move_to_another_core(thread: libc::pthread_t) {
    let size = std::mem::size_of::<libc::cpu_set_t>();
    // SAFETY: the sets are plain bits, and the thread has not been joined. A refusal is harmless.
    unsafe {
        let mut allowed: libc::cpu_set_t = std::mem::zeroed();
        let here = libc::sched_getcpu() as usize;
        if here >= 8 * size || libc::sched_getaffinity(0, size, &mut allowed) != 0 {
            return;
        }
        let mut others = allowed;
        libc::CPU_CLR(here, &mut others);
        libc::pthread_setaffinity_np(thread, size, &others);
        // It has moved by now, and may come back if the other cores are busy.
        libc::pthread_setaffinity_np(thread, size, &allowed);
    }
}

#[cfg(not(target_os = "linux"))]
fn move_to_another_core<T>(_: T) {}
