//! Functions and aliases, which come before builtins and programs of the same name.

use super::variables::{Body, Key, Value};
use super::{Evaluator, Status};
use crate::analysis::Word;
use crate::rules::keywords::Signal;
use crate::shell::ast::{self, CommandKind, Part};

impl<'a> Evaluator<'a> {
    pub(super) fn run_words(&mut self, words: &'a [Word<'a>]) -> Status {
        let Some((name, arguments)) = words.split_first() else { return Status::Success };
        // Whether aliases are expanded depends on the shell's options, so both readings are followed.
        if let Some(Value::Text(alias)) = self.variables.visible(Key::Alias(name.text)) {
            self.attempt(|evaluator| {
                evaluator.variables.put(Key::Alias(name.text), None);
                evaluator.run_with_arguments(alias, arguments)
            });
        }
        let Some(Value::Function { bodies, is_sure }) =
            self.variables.visible(Key::Function(name.text))
        else {
            return self.invoke(words);
        };
        self.either(bodies.len() + usize::from(!is_sure), |evaluator, number| {
            match bodies.get(number) {
                Some(body) => evaluator.call_function(name.text, *body, arguments),
                None => evaluator.invoke(words),
            }
        })
    }

    fn call_function(&mut self, name: &str, body: Body<'a>, arguments: &[Word<'a>]) -> Status {
        if is_fork_bomb(name, body.command) {
            self.alert(Signal::ForkBomb, "");
            return Status::Unknown;
        }
        let values = Some(self.positionals(arguments));
        let scope = self.variables.hidden.len();
        let outer = (self.frame.arguments, self.source, self.is_own_source, self.in_function);
        (self.frame.arguments, self.source, self.is_own_source, self.in_function) =
            (values, body.source, false, true);
        let script = self.site.script;
        self.site.script = body.script.or(script);
        let status = self.returnable(|evaluator| evaluator.command(body.command));
        self.site.script = script;
        (self.frame.arguments, self.source, self.is_own_source, self.in_function) = outer;
        self.variables.end_scope(scope);
        status
    }
}

/// Whether a function starts copies of itself without waiting for them.
fn is_fork_bomb(name: &str, body: &ast::Command<'_>) -> bool {
    let (CommandKind::Group(list) | CommandKind::Subshell(list)) = body.kind else { return false };
    let calls_itself = |stage: &&ast::Command<'_>| match stage.kind {
        CommandKind::Simple { words: [first, ..], .. } => {
            matches!(first.parts, [Part::Bare(called)] if *called == name)
        }
        _ => false,
    };
    list.iter().any(|statement| {
        statement.first.stages.iter().filter(calls_itself).count()
            + usize::from(statement.background)
            > 1
    })
}
