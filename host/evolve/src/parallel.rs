use std::sync::Mutex;

/// Works on each item, and returns the results in the items' order.
///
/// After an error nothing more starts, but what is under way finishes and is not paid for twice.
pub(crate) fn in_parallel<T: Sync, R: Send, E: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let (waiting, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
    let waiting = || waiting.lock().expect("no holder panics");
    let next = || waiting().next();
    let take_items = || {
        while let Some((index, item)) = next() {
            let result = work(item).inspect_err(|_| waiting().by_ref().for_each(drop));
            done.lock().expect("no holder panics").push((index, result));
        }
    };
    std::thread::scope(|scope| {
        // Where the system allows no more threads, this one does their work.
        for _ in 1..threads.min(items.len()) {
            drop(std::thread::Builder::new().spawn_scoped(scope, take_items));
        }
        take_items();
    });
    let mut done = done.into_inner().expect("no holder panics");
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
