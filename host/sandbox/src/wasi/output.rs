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

#[derive(Clone)]
pub(crate) struct OutputTail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    limit: usize,
}

impl OutputTail {
    pub fn new(limit: u64) -> Self {
        // A fault's message is clipped to this size, so keeping more output would be of no use.
        Self { bytes: Arc::default(), limit: limit.min(MAX_MESSAGE_BYTES as u64) as usize }
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.lock().make_contiguous()).into_owned()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OutputStream for OutputTail {
    fn write(&mut self, written: Bytes) -> StreamResult<()> {
        if written.len() > MAX_WRITE {
            return Err(StreamError::trap("wrote more than check-write permitted"));
        }
        let mut bytes = self.lock();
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
