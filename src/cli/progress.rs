//! Progress on standard error, shown only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// What a command that writes the store may be held up by.
pub const STORE: &str = "working, or waiting for another writer of the store";
pub const JUDGE: &str = "judging, or waiting for the judge or another writer of the store";
const QUICK: Duration = Duration::from_secs(1);

/// For work that cannot count itself, and prints nothing. Once it is slow, a line says so.
pub fn waiting<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            for seconds in (1..).take_while(|_| ended.recv_timeout(QUICK) == Err(RecvTimeoutError::Timeout)) {
                line.set_message(format!("{what} ({seconds} s)"));
            }
        });
        let _working = working;
        work()
    })
}

/// For work that counts itself, as so many done of so many.
pub fn counter(what: &'static str) -> impl FnMut(usize, usize) {
    let mut shown = None;
    move |done, total| shown.get_or_insert_with(|| bar(total, what)).set_position(done as u64)
}

pub fn bar(total: usize, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}
