//! Standard output and error: never full, and only the end is kept.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::fault::MAX_MESSAGE_BYTES;

/// Small enough that an import's flat price covers the copy.
const MAX_WRITE: usize = 4096;

/// The end of what an instance has printed since it was seeded. A clone outlives the instance.
#[derive(Clone)]
pub struct OutputTail {
    printed: Arc<Mutex<Printed>>,
    limit: usize,
}

#[derive(Default)]
struct Printed {
    bytes: VecDeque<u8>,
    /// Those that are no longer kept count too.
    count: u64,
}

impl OutputTail {
    pub(crate) fn new(limit: u64) -> Self {
        // A fault's message is clipped to this size, so keeping more output would be of no use.
        Self { printed: Arc::default(), limit: limit.min(MAX_MESSAGE_BYTES as u64) as usize }
    }

    pub(crate) fn clear(&self) {
        let mut printed = self.lock();
        printed.bytes.clear();
        printed.count = 0;
    }

    /// All that is kept.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.lock().bytes.make_contiguous()).into_owned()
    }

    /// How many bytes were printed, kept or not.
    pub fn count(&self) -> u64 {
        self.lock().count
    }

    /// What was printed after the first `count` bytes. It says how much of that is gone.
    pub fn since(&self, count: u64) -> String {
        let mut printed = self.lock();
        let wanted = printed.count.saturating_sub(count) as usize;
        let bytes = printed.bytes.make_contiguous();
        let text = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(wanted)..]);
        match wanted.saturating_sub(bytes.len()) {
            0 => text.into_owned(),
            gone => format!("[{gone} bytes left out] {text}"),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Printed> {
        self.printed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OutputStream for OutputTail {
    fn write(&mut self, written: Bytes) -> StreamResult<()> {
        if written.len() > MAX_WRITE {
            return Err(StreamError::trap("wrote more than check-write permitted"));
        }
        let Printed { bytes, count } = &mut *self.lock();
        *count += written.len() as u64;
        bytes.extend(&written[..]);
        let excess = bytes.len().saturating_sub(self.limit);
        bytes.drain(..excess);
        Ok(())
    }

    fn write_zeroes(&mut self, count: usize) -> StreamResult<()> {
        // The guest chooses the count, so nothing of that size may be allocated.
        self.write(vec![0; count.min(MAX_WRITE + 1)].into())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE)
    }
}

#[async_trait::async_trait]
impl Pollable for OutputTail {
    async fn ready(&mut self) {}
}

impl IsTerminal for OutputTail {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for OutputTail {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Serves WASI 0.3 alone, which guests do not get.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}
