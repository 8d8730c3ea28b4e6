//! Lists what a tree holds. The tests, the agreement example and the fuzz target share it.

use guard_core::shell::ast::*;

#[derive(Default)]
pub struct Contents {
    /// The first word of each simple command that has one: its text if that is literal, else `?`.
    pub programs: Vec<String>,
    pub spans: Vec<Span>,
}

impl Contents {
    pub fn of(script: List) -> Self {
        let mut contents = Self::default();
        contents.list(script);
        contents
    }

    /// Panics unless each span is a range of whole characters in `text`.
    pub fn assert_spans_fit(&self, text: &str) {
        for span in &self.spans {
            assert!(
                text.get(span.start as usize..span.end as usize).is_some(),
                "{span:?} does not fit {text:?}"
            );
        }
    }

    fn list(&mut self, list: List) {
        for statement in list {
            let pipelines = [&statement.first]
                .into_iter()
                .chain(statement.rest.iter().map(|(_, pipeline)| pipeline));
            pipelines
                .flat_map(|pipeline| pipeline.stages)
                .for_each(|command| self.command(command));
        }
    }

    fn command(&mut self, command: &Command) {
        self.spans.push(command.span);
        match command.kind {
            CommandKind::Simple { assignments, words } => {
                self.programs.extend(words.first().map(|word| literal(word).unwrap_or("?".into())));
                self.words(
                    assignments
                        .iter()
                        .flat_map(|assignment| assignment.index.iter().chain([&assignment.value])),
                );
                self.words(words);
            }
            CommandKind::Subshell(body) | CommandKind::Group(body) => self.list(body),
            CommandKind::If { branches, otherwise } => {
                branches
                    .iter()
                    .flat_map(|&(condition, body)| [condition, body])
                    .for_each(|list| self.list(list));
                self.list(otherwise);
            }
            CommandKind::While { condition, body, .. } => {
                [condition, body].into_iter().for_each(|list| self.list(list))
            }
            CommandKind::For { words, body, .. } => {
                self.words(words.unwrap_or_default());
                self.list(body);
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.words([&header]);
                self.list(body);
            }
            CommandKind::Case { subject, arms } => {
                self.words([&subject]);
                for arm in arms {
                    self.words(arm.patterns);
                    self.list(arm.body);
                }
            }
            CommandKind::Function { body, .. } | CommandKind::Coproc(body) => self.command(body),
            CommandKind::Test(words) => self.words(words),
            CommandKind::Arithmetic(expression) => self.words([&expression]),
        }
        for redirect in command.redirects {
            self.spans.push(redirect.span);
            self.words([&operator_and_target(redirect).1]);
        }
    }

    pub fn words<'a: 'b, 'b>(&mut self, words: impl IntoIterator<Item = &'b Word<'a>>) {
        for word in words {
            self.spans.push(word.span);
            word.parts.iter().for_each(|part| self.part(part));
        }
    }

    fn part(&mut self, part: &Part) {
        match *part {
            Part::Bare(_) | Part::Quoted(_) | Part::Unreadable => {}
            Part::Command { script, .. } | Part::Process { script, .. } => self.list(script),
            Part::Arithmetic(expression) => self.words([expression]),
            Part::Array(elements) => self.words(elements),
            Part::Parameter { parameter, .. } => {
                self.words(&parameter.index);
                self.words(&operator_and_operands(parameter.operation).1);
            }
        }
    }
}

fn literal(word: &Word) -> Option<String> {
    word.parts
        .iter()
        .map(
            |part| {
                if let Part::Bare(text) | Part::Quoted(text) = part { Some(*text) } else { None }
            },
        )
        .collect()
}

pub fn operator_and_target<'a>(redirect: &Redirect<'a>) -> (&'static str, Word<'a>) {
    match redirect.kind {
        RedirectKind::Read(word) => ("<", word),
        RedirectKind::Write(word) => (">", word),
        RedirectKind::Append(word) => (">>", word),
        RedirectKind::ReadWrite(word) => ("<>", word),
        RedirectKind::DuplicateInput(word) => ("<&", word),
        RedirectKind::DuplicateOutput(word) => (">&", word),
        RedirectKind::HereString(word) => ("<<<", word),
        RedirectKind::Heredoc(body) => ("<<", body.get()),
    }
}

pub fn operator_and_operands(operation: Operation) -> (String, Vec<Word>) {
    let twice = |operator: &str, doubled: bool| operator.repeat(1 + usize::from(doubled));
    let colon = |operator: &str, or_empty: bool| ":".repeat(or_empty.into()) + operator;
    match operation {
        Operation::None => (String::new(), vec![]),
        Operation::Length => (" length".into(), vec![]),
        Operation::Default { word, or_empty, assign } => {
            (colon(if assign { "=" } else { "-" }, or_empty), vec![word])
        }
        Operation::Alternative { word, or_empty } => (colon("+", or_empty), vec![word]),
        Operation::Require(word) => ("?".into(), vec![word]),
        Operation::Trim { pattern, suffix, longest } => {
            (twice(if suffix { "%" } else { "#" }, longest), vec![pattern])
        }
        Operation::Replace { pattern, with, all } => (twice("/", all), vec![pattern, with]),
        Operation::Slice { offset, length } => {
            (":".into(), [offset].into_iter().chain(length).collect())
        }
        Operation::Case { upper, all } => (twice(if upper { "^" } else { "," }, all), vec![]),
        Operation::Other(word) => (" other".into(), vec![word]),
    }
}
