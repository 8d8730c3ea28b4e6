//! Reads a stream of JSON lines, with a limit on each line.

use std::io::{self, BufRead, BufReader, Read};

use guard_core::policy::MAX_COMMAND_LENGTH;

/// The longest JSON message: room for the longest command, with its escapes.
pub const MAX_MESSAGE_LENGTH: usize = 4 * MAX_COMMAND_LENGTH;

#[derive(Debug, thiserror::Error)]
pub enum BadLine {
    #[error("the line is longer than {MAX_MESSAGE_LENGTH} bytes")]
    TooLong,
    #[error("the line is not valid UTF-8")]
    NotUtf8,
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(64 * 1024, input), line: Vec::new() }
    }

    /// The next line, or `None` at the end. A bad line is skipped whole, so the one after it can still be read.
    pub fn next_line(&mut self) -> io::Result<Option<Result<&str, BadLine>>> {
        self.line.clear();
        let length =
            (&mut self.input).take(MAX_MESSAGE_LENGTH as u64).read_until(b'\n', &mut self.line)?;
        if length == MAX_MESSAGE_LENGTH && !self.line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Err(BadLine::TooLong)));
        }
        let text = str::from_utf8(&self.line).map_err(|_| BadLine::NotUtf8);
        Ok((length > 0).then(|| text.map(|text| text.trim_start_matches('\u{feff}'))))
    }

    /// Whether the next line has yet to arrive, so that replies should be flushed first.
    pub fn would_wait(&self) -> bool {
        !self.input.buffer().contains(&b'\n')
    }
}
