//! The threads on which code is parsed and scanned.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, LazyLock},
    thread,
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Skipped;
use crate::php::{PARSER_STACK_SIZE, Parser, PhpFile, STACK_PER_BYTE};

const SMALLEST_STACK: usize = 16 << 20;
/// What a program's first thread can count on.
const MAIN_STACK: usize = if cfg!(windows) { 1 << 20 } else { 8 << 20 };

struct Pool {
    threads: ThreadPool,
    stack_size: usize,
}

static POOL: LazyLock<Pool> = LazyLock::new(Pool::start);

/// Their stacks are large enough for deeply nested code.
pub fn workers() -> &'static ThreadPool {
    &POOL.threads
}

impl Pool {
    /// As many threads as the system gives, with smaller stacks if it gives none, and in the end just the present one.
    fn start() -> Self {
        let room = room_for_stacks();
        let sizes = std::iter::successors(Some(PARSER_STACK_SIZE), |size| Some(size / 2));
        let with_stacks = |stack_size: usize| {
            let started = Self::start_threads(stack_size, room / stack_size);
            started.map(|threads| Self { threads, stack_size })
        };
        sizes.take_while(|size| *size >= SMALLEST_STACK).find_map(with_stacks).unwrap_or_else(|| {
            let threads = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
            Self { threads: threads.expect("no thread has to be started"), stack_size: MAIN_STACK }
        })
    }

    /// Takes half of the threads that could be started, if not all could, so that other work finds room.
    fn start_threads(stack_size: usize, at_most: usize) -> Option<ThreadPool> {
        // 0 leaves the number to rayon.
        let mut wanted = 0;
        loop {
            let mut started = Vec::new();
            let spawn = |worker: rayon::ThreadBuilder| {
                if started.len() == at_most {
                    return Err(std::io::ErrorKind::OutOfMemory.into());
                }
                thread::Builder::new().stack_size(stack_size).spawn(|| worker.run()).map(|handle| started.push(handle))
            };
            if let Ok(pool) = ThreadPoolBuilder::new().num_threads(wanted).spawn_handler(spawn).build() {
                return Some(pool);
            }
            wanted = if started.len() == at_most { at_most } else { started.len().div_ceil(2) };
            // Their stacks are free again only once they have ended.
            started.into_iter().for_each(|handle| _ = handle.join());
            if wanted == 0 {
                return None;
            }
        }
    }
}

/// Under a cap on memory, stacks may take a third: they count in full, however little of them is touched.
fn room_for_stacks() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let caps = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
        caps.min().and_then(|cap| usize::try_from(cap / 3).ok()).unwrap_or(usize::MAX)
    }
    #[cfg(not(unix))]
    usize::MAX
}

/// The lexer reads to the end of the file for each one that is never closed. In a small file that costs nothing.
const MAX_HEREDOCS: usize = 2000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::default();
}

/// Call this on one of the [`workers`].
pub fn parse(path: String, bytes: Vec<u8>) -> Result<Arc<PhpFile>, Skipped> {
    let skipped = |reason: &str| Skipped { file: path.clone(), reason: reason.to_owned() };
    if matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(skipped("it is saved as UTF-16, which PHP cannot run"));
    }
    if bytes.len() > MAX_HEREDOCS * 16 && memchr::memmem::find_iter(&bytes, "<<<").nth(MAX_HEREDOCS).is_some() {
        return Err(skipped(&format!("it has more than {MAX_HEREDOCS} heredocs")));
    }
    if POOL.stack_size < PARSER_STACK_SIZE.min(bytes.len() * STACK_PER_BYTE) {
        return Err(skipped("it is too large for the memory that the system allows"));
    }
    if opens_too_many_brackets(&bytes) {
        return Err(skipped("its code is nested too deeply"));
    }
    let parse = || PARSER.with_borrow_mut(|parser| Arc::new(parser.parse(path.clone(), bytes)));
    catch_unwind(AssertUnwindSafe(parse)).map_err(|_| skipped("the parser failed on it; please report this"))
}

/// The parser stops at a depth of 512 and then tries again from there, at a kilobyte for each further bracket.
fn opens_too_many_brackets(bytes: &[u8]) -> bool {
    const MAX_OPEN: i32 = 50_000;
    let step =
        |byte: &u8| i32::from(matches!(byte, b'(' | b'[' | b'{')) - i32::from(matches!(byte, b')' | b']' | b'}'));
    let deeper =
        |open: i32, chunk: &[u8]| Some(open + chunk.iter().map(step).sum::<i32>()).filter(|open| *open < MAX_OPEN);
    bytes.len() > MAX_OPEN as usize
        && bytes.chunks(4096).try_fold(0, |open, chunk| deeper(open.max(0), chunk)).is_none()
}
