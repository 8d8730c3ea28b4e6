//! `sqlite3` and `duckdb`, which work in memory unless they are given a file.

use crate::analysis::Invocation;
use crate::eval::Evaluator;
use crate::hole;

impl<'a> Evaluator<'a> {
    pub(super) fn embedded_database(&mut self, invocation: &'a Invocation<'a>) {
        let start = self.analysis.statements.len();
        if self.run_own_payloads(invocation).is_none() {
            self.print(hole::ANY);
        }
        // A statement or a command to the client can still open a file.
        let may_open = |text: &str| text.contains(".open");
        let is_in_memory = (invocation.reading.operands().first())
            .is_none_or(|file| matches!(file.text, "" | ":memory:" | "file::memory:"))
            && !invocation.words.iter().map(|word| word.text).chain([self.stdin]).any(may_open)
            && !self.analysis.statements[start..].iter().any(|one| one.text.starts_with("ATTACH"));
        if is_in_memory {
            self.analysis.statements.truncate(start);
        }
    }
}
