//! `trap`: a handler can fire at any time from there to the end of its shell.

use super::Evaluator;
use super::branches::Ending;
use super::variables::{Key, Value};
use crate::analysis::Word;
use crate::hole;
use crate::shell::ast::Span;

/// Only so many variables are watched for what a handler may give them.
const MAX_FLAGS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Trap<'a> {
    handler: &'a str,
    span: Span,
    /// It waits for more than `EXIT`, so the shell may go on after it.
    interrupts: bool,
    /// How many changes of variables there were before it.
    mark: usize,
}

impl<'a> Evaluator<'a> {
    pub(super) fn set_trap(&mut self, arguments: &[Word<'a>]) {
        let options = arguments.iter().take_while(|word| word.text.starts_with('-')).count();
        let [handler, signals @ ..] = &arguments[options..] else { return };
        if signals.is_empty() {
            return;
        }
        let trap = Trap {
            handler: handler.text,
            span: self.site.span,
            interrupts: signals.iter().any(|signal| !matches!(signal.text, "EXIT" | "0")),
            mark: self.variables.trail.len(),
        };
        self.traps.push(trap);
        for (key, slot) in self.try_trap(trap).changes {
            if let (Key::Variable(name), Some(Value::Text(text))) =
                (key, slot.map(|slot| slot.value))
                && trap.interrupts
                && !text.is_empty()
                && self.trap_flags.len() < MAX_FLAGS
            {
                self.trap_flags.push((name, text));
                self.lookup(name).inspect(|&value| self.set(name, value));
            }
        }
    }

    /// `value`, or what a handler such as `failed=1` may put in its place at any time.
    pub(super) fn or_trapped(&self, name: &str, value: Value<'a>) -> Value<'a> {
        let flags = self.trap_flags.iter().filter(|(flag, _)| *flag == name);
        flags.fold(value, |value, (_, other)| match value {
            Value::Text(text) => Value::Text(self.disk.choices.either(text, other)),
            _ => value,
        })
    }

    /// Follows a handler that fires early. Its doubts count only at the end, since the variables that it uses are
    /// often set after the `trap`.
    pub(super) fn try_trap(&mut self, trap: Trap<'a>) -> Ending<'a> {
        let (effects, alerts) = (self.analysis.effects.len(), self.analysis.alerts.len());
        let jumps = self.jumps.len();
        let checkpoint = (!trap.interrupts).then(|| self.disk.checkpoint()).flatten();
        let checkpoint = checkpoint.map(|ledger| (ledger, self.git.clone()));
        let has_guessed = std::mem::replace(&mut self.has_guessed, true);
        let ending = self.attempt(|evaluator| evaluator.run_shell_code(trap.handler));
        self.has_guessed = has_guessed;
        self.jumps.truncate(jumps);
        // While the shell goes on, an exit handler has put back no file and no stash.
        if let Some((ledger, git)) = checkpoint {
            self.disk.roll_back(ledger);
            self.git = git;
        }
        if !self.is_exhausted {
            let mut tried = self.analysis.effects.split_off(effects);
            tried.retain(|effect| hole::is_known(effect.path));
            self.analysis.effects.extend(tried);
            self.analysis.alerts.truncate(alerts);
        }
        ending
    }

    #[inline]
    pub(super) fn run_traps(&mut self, from: usize) {
        while self.traps.len() > from
            && let Some(trap) = self.traps.pop()
        {
            let outer = std::mem::replace(&mut self.site.span, trap.span);
            self.nested((), |evaluator| evaluator.run_trap(trap));
            self.site.span = outer;
        }
    }

    fn run_trap(&mut self, trap: Trap<'a>) {
        // It may have fired while a variable had a value that it has lost by now.
        if (trap.interrupts || self.frame.errexit) && trap.mark < self.variables.trail.len() {
            self.attempt(|evaluator| {
                evaluator.keep_earlier_values(trap.mark);
                evaluator.try_trap(trap)
            });
        }
        // A later `trap` may have replaced it, so what it changes does not last.
        self.attempt_printing(|evaluator| evaluator.run_shell_code(trap.handler));
    }
}
