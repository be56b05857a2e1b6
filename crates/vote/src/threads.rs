//! Running reviewers side by side.

use std::sync::Mutex;
use std::thread::{self, Builder, ScopedJoinHandle};

/// The parsers recurse, and a new thread's stack is smaller than the first one's.
const STACK_BYTES: usize = 64 << 20;

pub(crate) fn joined<T>(handle: ScopedJoinHandle<T>) -> T {
    handle
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// `work` on each item, in the items' order, on at most `threads` new threads.
pub(crate) fn side_by_side<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().ok()?.next();
    let drain = || {
        std::iter::from_fn(next)
            .map(|(index, item)| (index, work(item)))
            .collect::<Vec<_>>()
    };
    let mut done: Vec<_> = thread::scope(|scope| {
        let start = |_| {
            Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, drain)
                .ok()
        };
        let workers: Vec<_> = (0..threads.min(items.len())).filter_map(start).collect();
        workers.into_iter().flat_map(joined).collect()
    });
    // Whatever is left when no thread could be started.
    done.extend(drain());
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
